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
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@add3a49764cedee8ee24e82dfde87f5bc2914462 # v2.0.7
        with:
          environment-name: deny
          create-args: cargo-deny
      - run: micromamba run --name deny scripts/deny
