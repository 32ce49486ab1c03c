# What is too slow for every pull request.
name: Weekly

on:
  schedule:
    - cron: "41 3 * * 2"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: weekly

jobs:
  live:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@add3a49764cedee8ee24e82dfde87f5bc2914462 # v2.0.7
      # Building the image's stand-in bases needs root, whose files no later step could cache.
      - name: Run every live test, those of the image included
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq debian-archive-keyring debootstrap podman runc
          sudo env PATH="$PATH" HOME="$HOME" tests/live/run

  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - run: cp Cargo.lock fuzz/
      - uses: Swatinem/rust-cache@6323deb102c322ba6fcbdcafc7e3dddab59af2b6 # v2.9.2
        with:
          workspaces: fuzz
      - run: cargo install --locked cargo-fuzz
      - name: Fuzz each target for two minutes
        run: |
          targets=$(cargo fuzz list)
          for target in $targets; do
            cargo fuzz run --sanitizer none "$target" -- -max_total_time=120 || failed=1
          done
          exit "${failed:-0}"
      - if: failure()
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: failing-inputs
          path: fuzz/artifacts
