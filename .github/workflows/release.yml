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
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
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
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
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
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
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
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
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
      - uses: actions/attest-build-provenance@96278af6caaf10aea03fd8d33a09a777ca52d62f # v3.2.0
        with:
          subject-name: ${{ needs.plan.outputs.image }}
          subject-digest: ${{ steps.push.outputs.action }}
          push-to-registry: true
      - uses: actions/attest-build-provenance@96278af6caaf10aea03fd8d33a09a777ca52d62f # v3.2.0
        with:
          subject-name: ${{ needs.plan.outputs.image }}
          subject-digest: ${{ steps.push.outputs.gitlab }}
          push-to-registry: true
      - uses: actions/attest-build-provenance@96278af6caaf10aea03fd8d33a09a777ca52d62f # v3.2.0
        with:
          subject-path: assets/*.tar.gz
      - name: Tag and publish
        env:
          DIGEST: ${{ steps.push.outputs.action }}
        run: |
          gh auth setup-git
          scripts/release tag "$VERSION" "$IMAGE@$DIGEST"
          gh release create "v$VERSION" assets/* --verify-tag --generate-notes
