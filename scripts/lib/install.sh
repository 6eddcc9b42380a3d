# shellcheck shell=bash
# Installs what is missing, and only that. Progress goes to stderr.

# shellcheck source=scripts/lib/dependencies.sh
source "$(dirname "${BASH_SOURCE[0]}")/dependencies.sh"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/holdfast
node_modules=$cache/npm/node_modules

say() { echo "scripts/${0##*/}: $*" >&2; }

have() { command -v "$1" >/dev/null; }

# Elsewhere than on Debian and Ubuntu this does nothing, and CMake names what it cannot find.
install_packages() {
  have dpkg-query || return 0
  local installed package missing=() as_root=()
  installed=$(dpkg-query --show --showformat='<${Package} ${db:Status-Status}>' "$@" 2>/dev/null || true)
  for package; do
    [[ $installed == *"<$package installed>"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    have sudo || { say "as root, run: apt-get install ${missing[*]}" && return 1; }
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  local services_before
  services_before=$(systemctl list-unit-files --type=service 2>/dev/null || true)
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One broken third-party source fails the update, yet seldom the install.
  "${apt[@]}" update >&2 || true
  # MariaDB's packages would replace a person's MySQL.
  [[ ${CI:-} == true ]] || apt+=(--no-remove)
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null || return
  [[ -d /run/systemd/system ]] || return 0
  for package in "${service_packages[@]}"; do
    # postgresql only names the default version, so a person may run a server without it.
    [[ " ${missing[*]} " != *" $package "* || $services_before == *"$package"* ]] ||
      "${as_root[@]}" systemctl --quiet disable --now "$package"
  done
}

# GitHub runs the launcher on Node 24, so an older one does not count.
have_program() {
  have "$1" && [[ $1 != node || $(node --print 'parseInt(process.versions.node) >= 24') == true ]]
}

install_from_conda_forge() {
  local prefix=$1 conda verb=create
  shift
  if ! conda=$(type -P micromamba || type -P mamba || type -P conda); then
    say "missing: $*. Install micromamba, which fetches them from conda-forge."
    return 1
  fi
  say "installing $* into $prefix"
  [[ -d $prefix/conda-meta ]] && verb=install
  "$conda" "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 && hash -r
}

# Takes PROGRAM:PACKAGES entries and leaves the programs on PATH. Call it after CMake has configured,
# or CMake would find conda's libraries through PATH.
install_programs() {
  local prefix=$cache/tools entry packages missing=()
  export PATH=$prefix/bin:$PATH
  for entry; do
    read -ra packages <<<"${entry#*:}"
    have_program "${entry%%:*}" || missing+=("${packages[@]}")
  done
  ((${#missing[@]})) || return 0
  install_from_conda_forge "$prefix" "${missing[@]}"
}

# Gitea brings a newer git. It comes last on PATH, so that the tests meet both that and the system's.
install_gitea() {
  export PATH=$PATH:$cache/gitea/bin
  have gitea || install_from_conda_forge "$cache/gitea" gitea
}

# Takes NAME@VERSION entries, leaves them in $node_modules and their programs on PATH.
install_modules() {
  local module missing=()
  export PATH=$node_modules/.bin:$PATH
  for module; do
    grep -qsF "\"version\": \"${module##*@}\"" "$node_modules/${module%@*}/package.json" || missing+=("$module")
  done
  ((${#missing[@]})) || return 0

  have npm || { say "missing: ${missing[*]}. Install Node.js, whose npm fetches them." && return 1; }
  say "installing ${missing[*]} into $node_modules"
  mkdir -p "$node_modules"
  npm install --prefix "${node_modules%/*}" --save-exact --ignore-scripts --no-package-lock \
    --no-audit --no-fund --no-update-notifier --loglevel=error "${missing[@]}" >&2
}

# A tool that cannot be installed means skipped checks on a person's machine, and a failure in CI.
carry_on_unless_ci() {
  [[ ${CI:-} != true ]] || exit 1
  say "carrying on, and skipping what needs them"
}

install_test_tools() {
  # Debian keeps lighttpd there.
  export PATH=$PATH:/usr/sbin
  install_programs "${test_programs[@]}" || carry_on_unless_ci
  install_gitea || carry_on_unless_ci
  install_modules "${test_modules[@]}" || carry_on_unless_ci
  export HOLDFAST_TEST_NODE_MODULES=$node_modules
}
