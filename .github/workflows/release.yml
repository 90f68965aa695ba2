# Releases the version in Cargo.toml. See docs/releasing.md.
name: Release

on: workflow_dispatch

permissions: {}

concurrency:
  group: release

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, npm: linux-x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, npm: linux-arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, npm: darwin-x64 }
          - { runner: macos-15, target: aarch64-apple-darwin, npm: darwin-arm64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, npm: win32-x64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
      PLATFORM: ${{ matrix.npm }}
      PROGRAM: ${{ startsWith(matrix.npm, 'win32') && 'testdelta.exe' || 'testdelta' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - name: Build the binary and its wheel
        run: |
          rustup target add "$TARGET"
          options=(--release --locked --target "$TARGET" --out dist)
          # A static binary runs with either C library, and pip wants to be told so.
          [[ $RUNNER_OS != Linux ]] || options+=(--compatibility manylinux2014 musllinux_1_2)
          pipx run --spec 'maturin>=1.9,<2' maturin build "${options[@]}"
      - name: Try it, and pack it for the Action and npm
        run: |
          built=target/$TARGET/release
          "$built/$PROGRAM" compare --base HEAD --head HEAD
          tar -czf "dist/testdelta-$RUNNER_OS-$RUNNER_ARCH.tar.gz" LICENSE-* -C "$built" "$PROGRAM"
          node packaging/npm/pack.mjs dist "$PLATFORM" "$built/$PROGRAM"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.target }}
          path: dist

  github:
    name: GitHub
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # for the tags and the release
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - name: Tag a commit that records the checksums, and release it
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tag=v$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')
          (cd dist && sha256sum -- *.tar.gz) >action/SHA256SUMS
          git add action/SHA256SUMS
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "Record the checksums of $tag"
          gh auth setup-git
          git push origin "HEAD:refs/tags/$tag"
          gh release create "$tag" --verify-tag --generate-notes dist/*.tar.gz action/SHA256SUMS
          git push --force origin "HEAD:refs/tags/${tag%%.*}"

  registries:
    name: npm and PyPI
    needs: github
    runs-on: ubuntu-latest
    timeout-minutes: 15
    environment: release
    permissions:
      contents: read
      id-token: write # for trusted publishing
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - name: Publish to npm
        run: |
          # The launcher goes last, so that what it depends on is there.
          node packaging/npm/pack.mjs launcher
          for package in ./dist/*.tgz ./launcher/*.tgz; do npx --yes npm@11 publish "$package"; done
      - name: Publish to PyPI
        run: pipx run --spec 'twine>=6.1,<7' twine upload dist/*.whl
