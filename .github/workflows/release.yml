# Builds wheels, the source distribution and the stand-alone command, tries each, and attaches them to a draft release.
name: Release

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
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install stable --profile minimal && rustup default stable

      - name: Build and try the command
        run: |
          cargo install --locked --path crates/cli --target "$TARGET" --root "$RUNNER_TEMP/command"
          "$RUNNER_TEMP/command/bin/loadsift" demo "$RUNNER_TEMP/demo"
          cp README.md LICENSE-* "$RUNNER_TEMP/command/bin"
          mkdir dist
          python - <<'PYTHON'
          import os, shutil
          kind = "zip" if os.name == "nt" else "gztar"
          shutil.make_archive("dist/loadsift-" + os.environ["TARGET"], kind, os.environ["RUNNER_TEMP"] + "/command/bin")
          PYTHON

      # On Linux this builds in a manylinux container, whose older C library needs a target folder of its own.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out dist --target-dir target/wheel

      - name: Test the wheel
        run: |
          wheels=(dist/*.whl)
          python -m pip install "${wheels[0]}[test]"
          python -m pytest

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  source:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - run: rustup toolchain install stable --profile minimal && rustup default stable

      - name: Build the source distribution, and install from it
        run: |
          python -m pip install maturin
          maturin sdist --out dist
          python -m pip install dist/*.tar.gz
          loadsift demo "$RUNNER_TEMP/demo"

      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [build, source]
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: |
          cd dist
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes --repo "$GITHUB_REPOSITORY" ./* ../SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
