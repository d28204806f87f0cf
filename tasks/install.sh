#!/bin/sh
# Downloads the Istok release for this machine, verifies its checksum and installs it.
#   ISTOK_INSTALL_DIR  the installation directory (default: ~/.local/bin)
#   ISTOK_RELEASE_URL  the base URL of release files (default: the release that this script was published with)
set -eu

fail() {
  echo "error: $1" >&2
  exit 1
}

detect_target() {
  case $(uname -m) in
    x86_64 | amd64) processor=x86_64 ;;
    aarch64 | arm64) processor=aarch64 ;;
    *) fail "There is no Istok release for $(uname -m) processors." ;;
  esac
  case $(uname -s) in
    Linux) echo "$processor-unknown-linux-gnu" ;;
    Darwin) echo "$processor-apple-darwin" ;;
    *) fail "There is no Istok release for $(uname -s). On Windows, use WSL." ;;
  esac
}

download_file() {
  curl --fail --silent --show-error --location --output "$temp_directory/$1" "$release/$1" ||
    fail "Could not download $release/$1. Nothing was installed."
}

compute_checksum() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

# All work is inside a function, so that a truncated download of this script does nothing.
main() {
  published_with=
  release=${ISTOK_RELEASE_URL:-$published_with}
  [ -n "$release" ] || fail "This copy of the script belongs to no release. Set ISTOK_RELEASE_URL."
  install_directory=${ISTOK_INSTALL_DIR:-$HOME/.local/bin}
  name=istok-$(detect_target)

  # A temporary directory inside the destination makes the last step a rename, which is safe while an older Istok runs.
  mkdir -p "$install_directory"
  temp_directory=$(mktemp -d "$install_directory/.istok-XXXXXX")
  trap 'rm -rf "$temp_directory"' EXIT
  trap 'exit 1' HUP INT TERM

  download_file "$name.tar.gz.sha256"
  download_file "$name.tar.gz"
  expected=$(cut -d ' ' -f 1 "$temp_directory/$name.tar.gz.sha256")
  [ -n "$expected" ] && [ "$(compute_checksum "$temp_directory/$name.tar.gz")" = "$expected" ] ||
    fail "$name.tar.gz does not match its checksum. Nothing was installed; try again."

  tar -xzof - -C "$temp_directory" <"$temp_directory/$name.tar.gz"
  "$temp_directory/$name/istok" version >/dev/null || fail "This release does not run on this machine. Nothing was installed."
  mv -f "$temp_directory/$name/istok" "$install_directory/"
  echo "Installed $install_directory/istok"

  case :$PATH: in
    *:"$install_directory":*) ;;
    *) printf '%s\n' "That directory is not on your PATH. Add this to your shell's profile:" "  export PATH=\"$install_directory:\$PATH\"" ;;
  esac
}

main
