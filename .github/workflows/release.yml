name: Release

# A tag such as v0.2.0 makes a release. A run that is started by hand only builds and tests.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Zig links against glibc 2.17, so that the programs run on old distributions.
          - runner: ubuntu-24.04
            target: x86_64-unknown-linux-gnu
            flags: --zig --compatibility manylinux2014
          - runner: ubuntu-24.04-arm
            target: aarch64-unknown-linux-gnu
            flags: --zig --compatibility manylinux2014
          - runner: macos-15
            target: aarch64-apple-darwin
          - runner: windows-2025
            target: x86_64-pc-windows-msvc
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: pip install --requirement deploy/requirements.txt
      - run: cargo test --workspace --no-default-features --locked -- --test-threads 4
      - run: maturin build --release --target "$TARGET" --out dist ${{ matrix.flags }}
      - run: python checks/installed.py dist/*.whl
      - run: deploy/archive dist "target/$TARGET/release/plymill"
      - name: Check that the tag names the program's version
        if: github.ref_type == 'tag'
        run: test "$("target/$TARGET/release/plymill" --version)" = "plymill ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
