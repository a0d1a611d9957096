name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    # The test bed builds its images from Debian 12's packages, and starts an engine as root.
    container:
      image: rust:1.95-bookworm
      options: --privileged
      volumes: ["/var/tmp/capstan:/cache"]
    env:
      CAPSTAN_CACHE: /cache
    steps:
      - run: apt-get update && apt-get install --yes iproute2 iptables python3-pip
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run

  publish:
    if: startsWith(github.ref, 'refs/tags/')
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
      REGISTRY: ghcr.io/${{ github.repository }}
      RELEASE_DIR: /var/tmp/release
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup default 1.95
      - name: Check that the tag is the workspace's version
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: make release
      - name: Push the images
        run: |
          echo "$GH_TOKEN" | docker login "${REGISTRY%%/*}" --username "$GITHUB_ACTOR" --password-stdin
          for archive in "$RELEASE_DIR"/*-image.tar.gz; do
            docker push "$(docker load --quiet --input "$archive" | sed 's/^Loaded image: //')"
          done
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes "$RELEASE_DIR"/*.tar.gz "$RELEASE_DIR"/SHA256SUMS
