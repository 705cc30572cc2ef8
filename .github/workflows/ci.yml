name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian, because .ci/run installs its Chromium and Firefox.
    container: rust:1.95-bookworm
    timeout-minutes: 45
    env:
      # PyTorch's usual build brings several gigabytes of CUDA, which would fill the runner's disk.
      # pip prefers this index's build, whose version ends in +cpu.
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
      PIP_NO_CACHE_DIR: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      - run: cargo install --locked geckodriver@0.37.1
      - run: apt-get update -qq && apt-get install -y -qq python3-venv
      - run: rustup component add clippy rustfmt && rustup target add x86_64-pc-windows-msvc
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
