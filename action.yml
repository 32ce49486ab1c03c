name: Quorum review
description: Reviews a pull request from a stranger, with a verdict that is fit to be a required check
branding:
  icon: shield
  color: blue

inputs:
  github-token:
    description: Reads the pull request and writes the comments.
    default: ${{ github.token }}
  provider:
    description: A provider preset, such as anthropic, openai or gemini. With no model setting at all, the rules run alone.
  base-url:
    description: The model server's address. Without a provider, it is spoken to as OpenAI-compatible.
  model:
    description: The model's id.
  context-tokens:
    description: The size of the model's context window, in tokens. Every model needs it.
  max-tokens:
    description: The most tokens that one reply may take.
  api-key:
    description: The provider's key. Pass it from a secret.
  config:
    description: >-
      The config's path on the base branch, or on the default branch where the base has none.
      A path that is named here must exist. If unset, .github/quorum.yml is used where it exists.
  config-repository:
    description: Read the config from the default branch of this repository (OWNER/NAME) instead.
  config-token:
    description: A token that can read config-repository.
  profiles:
    description: The ids of the profiles to run, separated by commas. +code-review adds to the config's.
  advisory:
    description: If true, report the true outcome but pass the step, unless the settings or the input are wrong.
  ca-bundle:
    description: The PEM text of further certificate authorities to trust, for GitHub and the models alike.
  missing-key:
    description: What a run that has no secrets does. Either fail, or go on with rules-only and say so.
    default: fail
  comments:
    description: Whether to post the summary comment and the inline comments.
    default: "true"
  status:
    description: "Also post a commit status with this context. Needs statuses: write."
  state-key:
    description: A secret that authenticates saved state, and so turns on incremental review.
  pull-request:
    description: The pull request's number, for events that carry none.
  review-workflow:
    description: The file name of the workflow that a command runs again, where no summary comment names it.
  result-file:
    description: Write the result as JSON to this path.
  sarif-file:
    description: Write the findings as SARIF to this path.
  audit-path:
    description: Append one audit record to this file.

outputs:
  outcome:
    description: pass, blocked, incomplete or error, or skipped for a comment that starts no review in this job.
  exit-code:
    description: The exit code of the review.
  findings:
    description: The number of findings that were kept.
  blocking:
    description: The number of findings that block.
  gaps:
    description: The number of gaps, which are parts of the review that were not done.
  head-sha:
    description: The commit that the verdict is about.

runs:
  using: docker
  image: Dockerfile
  args: [github]
