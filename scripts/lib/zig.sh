# shellcheck shell=bash disable=SC2154
# The cross-compiler. Source scripts/lib/install.sh first.

zig_home=$cache/zig

# Leaves zig on PATH.
install_zig() {
  [[ $("$zig_home/bin/zig" version 2>/dev/null) == "$zig_version" ]] ||
    install_from_conda_forge "$zig_home" "zig=$zig_version"
  export PATH=$zig_home/bin:$PATH ZIG_GLOBAL_CACHE_DIR=$cache/zig-objects ZIG_LOCAL_CACHE_DIR=$cache/zig-objects
}
