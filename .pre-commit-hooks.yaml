- id: quorum
  name: quorum
  description: Review the staged change. Builds quorum from this repository on first use.
  entry: quorum --staged --format text
  language: rust
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: quorum-system
  name: quorum
  description: Review the staged change with the quorum that is on PATH.
  entry: quorum --staged --format text
  language: system
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
