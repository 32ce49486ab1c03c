version: 2
updates:
  - package-ecosystem: cargo
    directory: /
    schedule:
      interval: weekly
    # A week gives a hijacked release time to be found and withdrawn.
    cooldown:
      default-days: 7
    groups:
      # These three work only at one and the same version.
      ast-grep:
        patterns: ["ast-grep-*"]
      compatible:
        update-types: [minor, patch]
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: weekly
    cooldown:
      default-days: 7
    groups:
      actions:
        patterns: ["*"]
