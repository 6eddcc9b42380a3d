# shellcheck shell=bash disable=SC2034
# What a release has binaries for, by the names that Node, and so the launcher, gives the platforms.
all_targets=(linux-x64 linux-arm64)
declare -A cpu_of=([linux-x64]=x86_64 [linux-arm64]=aarch64)

is_native() { [[ ${cpu_of[$1]} == "$(uname -m)" ]]; }

has_uncommitted_changes() { [[ -n $(git status --porcelain) ]]; }
