# Answers a `/quorum` command, and reruns the review where it takes effect. It calls no model.
# Keep it apart from the review's workflow, whose verdict a run that does nothing would replace.
name: Quorum commands
# Anyone can comment. Quorum checks the author's access, and nothing is checked out.
on: # zizmor: ignore[dangerous-triggers]
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
permissions:
  actions: write
  contents: read
  pull-requests: write
jobs:
  command:
    if: contains(github.event.comment.body, '/quorum')
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: OWNER/quorum@v1
