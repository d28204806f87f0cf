name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/compile-and-test
        with:
          target: ${{ matrix.target }}
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: |
          "dist/$TARGET/istok" version | grep -Fw "${GITHUB_REF_NAME#v}"
      - run: deno task package --target "$TARGET"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/release/
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: dist/release
          merge-multiple: true
      - name: Add the install script, the notices and the list of checksums
        working-directory: dist/release
        run: |
          url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          sed "s|published_with=$|published_with=$url|" ../../tasks/install.sh > install.sh
          tar -xzf istok-x86_64-unknown-linux-gnu.tar.gz --strip-components=1 --wildcards '*/THIRD_PARTY_NOTICES.txt'
          cat ./*.sha256 > SHA256SUMS
          sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" dist/release/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
