name: Quorum
# This event has secrets. Quorum reads the pull request through the API, so add no checkout here.
on: # zizmor: ignore[dangerous-triggers]
  pull_request_target:
    types: [opened, synchronize, reopened, edited]
permissions:
  contents: read
  issues: read
  pull-requests: write
concurrency:
  group: quorum-${{ github.event.pull_request.number }}
jobs:
  # A skipped job counts as a pass, so give this one no `if` and no `needs`.
  quorum:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      # The model is set in .github/quorum.yml.
      - uses: OWNER/quorum@v1
        with:
          profiles: +code-review # Also looks for ordinary bugs, which do not block.
          api-key: ${{ secrets.REVIEW_KEY }}
          state-key: ${{ secrets.QUORUM_STATE_KEY }}
