name: Release

on:
  push:
    tags: [release/v*]

permissions: {}

concurrency:
  group: release

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
    outputs:
      version: ${{ steps.plan.outputs.version }}
      image: ${{ steps.plan.outputs.image }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: plan
        env:
          REPOSITORY: ${{ github.repository }}
          BRANCH: ${{ github.event.repository.default_branch }}
        run: scripts/release plan "$GITHUB_REF_NAME" "$REPOSITORY" "$BRANCH" >> "$GITHUB_OUTPUT"

  build:
    needs: plan
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Dependencies run code as they build, so this job can publish nothing.
      - name: Build the images and take the binary out
        run: |
          docker build --tag "action:$ARCH" .
          docker build --tag "gitlab:$ARCH" --target gitlab .
          docker run --rm "action:$ARCH" --version
          mkdir dist
          docker cp "$(docker create "action:$ARCH"):/usr/local/bin/quorum" "dist/quorum-$ARCH"
          docker save --output "dist/images-$ARCH.tar" "action:$ARCH" "gitlab:$ARCH"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.arch }}
          path: dist
          if-no-files-found: error

  publish:
    needs: [plan, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      attestations: write
      contents: write
      id-token: write
      packages: write
    env:
      VERSION: ${{ needs.plan.outputs.version }}
      IMAGE: ${{ needs.plan.outputs.image }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Push the images
        id: push
        run: |
          docker login "${IMAGE%%/*}" --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          for file in dist/images-*.tar; do docker load --input "$file"; done
          action=$(scripts/release push action "$IMAGE:$VERSION")
          gitlab=$(scripts/release push gitlab "$IMAGE:$VERSION-gitlab")
          printf 'action=%s\ngitlab=%s\n' "$action" "$gitlab" >> "$GITHUB_OUTPUT"
      - run: scripts/release pack "$VERSION" dist assets
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ needs.plan.outputs.image }}
          subject-digest: ${{ steps.push.outputs.action }}
          push-to-registry: true
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ needs.plan.outputs.image }}
          subject-digest: ${{ steps.push.outputs.gitlab }}
          push-to-registry: true
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: assets/*.tar.gz
      - name: Tag and publish
        env:
          DIGEST: ${{ steps.push.outputs.action }}
        run: |
          gh auth setup-git
          scripts/release tag "$VERSION" "$IMAGE@$DIGEST"
          gh release create "v$VERSION" assets/* --verify-tag --generate-notes
