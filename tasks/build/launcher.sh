#!/bin/sh
# Istok. Two archives follow this script: Deno with the grammars, and the app. The first run unpacks them into the
# user's cache; later runs start no process but Deno. Names are prefixed so as not to overwrite a caller's variable.
istok_runtime=@RUNTIME@
istok_build=@BUILD@

istok_is_ready() {
  [ -O "$1" ] && [ -x "$1/$istok_runtime/deno" ] && [ -f "$1/$istok_build/@ENTRY@" ]
}

# Arguments: the layer's name, a file that it must contain, its size, and its offset from the end of this file.
istok_unpack_layer() {
  [ -f "$cache/$1/$2" ] && return
  [ -d "$cache/$1" ] && [ ! -f "$cache/$1/$2" ] && rm -rf "${cache:?}/$1"
  tail -c "$4" <"$self" | head -c "$3" | tar -xzmof - -C "$temp_directory" || return
  # The rename is atomic. It fails, harmlessly, if a concurrent first run has already unpacked the layer.
  mv "$temp_directory/$1" "$cache/" 2>/dev/null
  [ -f "$cache/$1/$2" ]
}

# Avoids duplicate work in concurrent first runs. Correctness does not depend on the lock, so the wait is bounded.
istok_acquire_lock() {
  attempt_count=0
  until ln -s $$ "$cache/lock" 2>/dev/null; do
    istok_is_ready "$cache" && return
    [ -L "$cache/lock" ] && [ $((attempt_count += 1)) -le 300 ] || return
    kill -0 "$(readlink "$cache/lock")" 2>/dev/null || rm -f "$cache/lock"
    sleep 0.1
  done
}

# Removes layers unpacked over a day ago that no process uses. A server of an older build still loads its files.
istok_remove_stale_layers() {
  running=$(ps -A -ww -o args= 2>/dev/null) || return
  find "$cache/." ! -name . -prune -mtime +0 \( -name 'runtime-*' -o -name 'build-*' -o -name 'draft-*' \) |
    while IFS= read -r directory; do
      case "$running $istok_runtime $istok_build" in
        *"${directory##*/}"*) ;;
        *) mv "$directory" "$temp_directory/" 2>/dev/null ;;
      esac
    done
}

istok_unpack() (
  cache=$1 self=$2 temp_directory=$1/draft-none PATH=/usr/bin:/bin:$PATH
  unset TAR_OPTIONS GZIP
  umask 077
  mkdir -p "$cache" 2>/dev/null && [ -O "$cache" ] && [ -w "$cache" ] || exit
  istok_acquire_lock
  trap 'rm -rf "$temp_directory" "$cache/lock"' EXIT
  trap 'exit 1' HUP INT TERM
  istok_is_ready "$cache" && exit
  temp_directory=$(mktemp -d "$cache/draft-XXXXXX") || exit
  istok_unpack_layer $istok_runtime deno @RUNTIME_SIZE@ @PAYLOAD_SIZE@ &&
    istok_unpack_layer $istok_build @ENTRY@ @BUILD_SIZE@ @BUILD_SIZE@ || exit
  istok_remove_stale_layers
  istok_is_ready "$cache"
) </dev/null

istok_use_cache() {
  istok_cache=$1
  istok_is_ready "$1" || istok_unpack "$1" "$0"
}

istok_use_user_cache() {
  case $XDG_CACHE_HOME in
    /*) istok_use_cache "$XDG_CACHE_HOME/istok" ;;
    *) case $HOME in /*) [ -O "$HOME" ] && istok_use_cache "$HOME/@HOME_CACHE@/istok" ;; *) false ;; esac ;;
  esac
}

# The temporary directory is world-writable, so a symlink or another user's directory is never used.
istok_use_temporary_cache() {
  set -- "${TMPDIR:-/tmp}/istok-$(PATH=/usr/bin:/bin:$PATH id -u)"
  [ ! -L "$1" ] && istok_use_cache "$1"
}

if ! istok_use_user_cache && ! istok_use_temporary_cache; then
  echo "error: Istok could not unpack itself, neither in your cache directory nor in $istok_cache." >&2
  echo "hint: Set XDG_CACHE_HOME to a directory that you own, that has 150 MB free and allows programs to run." >&2
  exit 1
fi

# Deno runs with its own settings instead of the caller's. src/system/runtime.ts restores the caller's values.
# HOME is included because Deno fails to start if it cannot parse ~/.npmrc.
ISTOK_LAUNCHER_CHANGED=
for istok_name in DENO_DIR DENO_NO_UPDATE_CHECK DENO_NO_PACKAGE_JSON DENO_DISABLE_NODE_SHIM DENO_V8_FLAGS DENO_COMPAT \
  DENO_COVERAGE_DIR DENO_AUDIT_PERMISSIONS DENO_CERT DENO_TLS_CA_STORE DENO_AUTH_TOKENS OTEL_DENO NODE_OPTIONS HOME; do
  eval "[ -z \"\${$istok_name+set}\" ] || export ISTOK_LAUNCHER_$istok_name=\"\$$istok_name\""
  unset "$istok_name"
  ISTOK_LAUNCHER_CHANGED="$ISTOK_LAUNCHER_CHANGED $istok_name"
done
export ISTOK_LAUNCHER_CHANGED ISTOK_LAUNCHER_SELF="$0" DENO_DIR="$istok_cache/$istok_build/code-cache" \
  HOME="$istok_cache/$istok_build" DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1 DENO_DISABLE_NODE_SHIM=1

# Without lazy dynamic imports, Deno reads the code of every command before it runs one.
exec "$istok_cache/$istok_runtime/deno" run --quiet --unstable-lazy-dynamic-imports @FLAGS@ \
  "$istok_cache/$istok_build/@ENTRY@" "$@"
