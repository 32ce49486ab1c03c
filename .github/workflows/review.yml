name: Review

# This event has secrets, so nothing of the pull request is checked out: quorum reads it through the API.
on: # zizmor: ignore[dangerous-triggers]
  pull_request_target:
    types: [opened, synchronize, reopened, edited]

permissions: {}

concurrency:
  group: quorum-${{ github.event.pull_request.number }}

jobs:
  quorum:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      issues: read
      pull-requests: write
    steps:
      # The reviewer is the default branch's, so a change cannot alter what judges it.
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      # Until these variables and the key are set, the rules run alone.
      - uses: ./
        with:
          provider: ${{ vars.REVIEW_PROVIDER }}
          model: ${{ vars.REVIEW_MODEL }}
          context-tokens: ${{ vars.REVIEW_CONTEXT_TOKENS }}
          api-key: ${{ secrets.REVIEW_KEY }}
          state-key: ${{ secrets.QUORUM_STATE_KEY }}
