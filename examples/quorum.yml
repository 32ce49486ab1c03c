# A config to start from. docs/config.md has every key. To see what it would do:
#   REVIEW_KEY=dummy quorum --config examples/quorum.yml --dry-run examples/pull-request.diff
version: 1

providers:
  main:
    preset: anthropic
    model: MODEL # the id of your model
    contextTokens: 200000 # its window
    apiKeyEnv: REVIEW_KEY # the variable that holds the key

profiles:
  # Runs by default, and blocks when all three voters keep a new, serious finding.
  security:
    guidelines:
      - text: Every SQL query takes bound parameters.
        paths: ["app/**"]
  # Looks for ordinary bugs too, and never blocks.
  code-review:
    gating: false

rules:
  blockingSeverity: critical
  suppress:
    - rule: secret
      paths: ["tests/fixtures/**"]
      reason: dummy keys

# No model reads these. The rules still do.
exclude: ["vendor/**", "**/*.min.js"]

maxReviewTokens: 500000
