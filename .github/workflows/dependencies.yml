name: Dependencies

on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  # An advisory can appear while nothing changes here.
  schedule:
    - cron: "23 5 * * 1"

permissions:
  contents: read

jobs:
  deny:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: deny
          create-args: cargo-deny
      - run: micromamba run --name deny scripts/deny
