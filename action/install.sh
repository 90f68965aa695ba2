#!/usr/bin/env bash
# Installs the testdelta of this Action's own commit, and sets the output `binary`.
#
# Only a release's commit has action/SHA256SUMS, so pinning the Action pins the binary. Any other commit is built.
set -euo pipefail

# Never the workspace: cargo would obey the pull request's .cargo/config.toml and rust-toolchain.toml.
cd "$GITHUB_ACTION_PATH"

manifest() { sed -n "s/^$1 = \"\(.*\)\".*/\1/p" Cargo.toml | head -n 1; }

# macOS has only shasum. The file is piped in, as both mark a name that holds a backslash.
sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1; }

folder=$RUNNER_TEMP/testdelta-install
archive=testdelta-$RUNNER_OS-$RUNNER_ARCH.tar.gz
program=testdelta
[[ $RUNNER_OS != Windows ]] || program=testdelta.exe
mkdir -p "$folder/bin"

expected=
[[ ! -f action/SHA256SUMS ]] || expected=$(tr -d '\r' <action/SHA256SUMS | awk -v name="$archive" '$2 == name { print $1 }')

download() {
  curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 --max-time 300 \
    --output "$folder/$archive" "$(manifest repository)/releases/download/v$(manifest version)/$archive"
}

if [[ -n $expected ]] && download; then
  if [[ $(sha256 <"$folder/$archive") != "$expected" ]]; then
    echo "::error title=testdelta::$archive does not have the checksum that this version records, so it was not run."
    exit 2
  fi
  # tar would take a Windows drive letter for a host's name.
  (cd "$folder/bin" && tar -xzf "../$archive" "$program")
elif command -v cargo >/dev/null; then
  echo "No release binary of this version could be had for $RUNNER_OS $RUNNER_ARCH. Building it, which takes some minutes."
  cargo install --locked --force --path . --root "$folder" --target-dir "$folder/target"
else
  echo "::error title=testdelta::No release binary could be had for $RUNNER_OS $RUNNER_ARCH, and cargo is not installed. Install Rust $(manifest rust-version) or later in an earlier step, or set the input \`binary\`."
  exit 2
fi

echo "binary=$folder/bin/$program" >>"$GITHUB_OUTPUT"
