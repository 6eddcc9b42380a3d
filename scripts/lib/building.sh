# shellcheck shell=bash
# Builds Holdfast and runs its suites, in the build folder that the caller names.

# shellcheck source=scripts/lib/install.sh
source "$(dirname "${BASH_SOURCE[0]}")/install.sh"

# build_in FOLDER [-DNAME=VALUE...]    with CMake settings it builds every target, and otherwise the executable
build_in() (
  folder=$1
  shift
  # Trying a lock means starting it twice at once, and two builds must not share the folder.
  mkdir -p "$folder"
  exec {turn}>"$folder/.lock"
  flock "$turn"

  install_packages "${build_packages[@]}"
  if (($#)) || [[ ! -f $folder/build.ninja ]]; then
    cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON "$@" >/dev/null
  fi
  target=holdfast
  (($#)) && target=all
  ninja -C "$folder" -j "$(nproc)" "$target" |
    sed --unbuffered -e '/^ninja: Entering/d' -e '/^ninja: no work/d' -e '/Re-checking globbed/d' >&2
)

count_cases() {
  local outcome=$1
  shift
  cat "$@" 2>/dev/null | grep -cE "^ *Test case \".*\" ($outcome)" || true
}

# A suite that crashed or ran out of time has reported no failure of its own, and counts as one.
count_failures() {
  local reports=$1 failed_suites=$2 suite cases total=0
  if [[ -f $failed_suites ]]; then
    while IFS=: read -r _ suite; do
      cases=$(count_cases 'has failed|was aborted|has timed out' "$reports/${suite/\//.}.txt")
      total=$((total + (cases > 0 ? cases : 1)))
    done <"$failed_suites"
  fi
  echo "$total"
}

# test_in FOLDER PATTERN [-DNAME=VALUE...]
test_in() {
  local folder=$1 pattern=$2 status=0
  local reports=$folder/tests/reports failed_suites=$folder/Testing/Temporary/LastTestsFailed.log
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  build_in "$folder" -DHOLDFAST_TESTS=ON -DHOLDFAST_WERROR=ON "${@:3}"
  install_test_tools

  rm -f "$reports"/*.txt "$failed_suites"
  # Suites mostly wait, so several share a core. A core has six places, and most suites take two.
  ctest --test-dir "$folder" --parallel $((6 * $(nproc))) --output-on-failure --no-tests=error \
    --tests-regex "$pattern" </dev/null || status=1

  echo "$(count_cases 'has passed with' "$reports"/*.txt) passed," \
    "$(count_failures "$reports" "$failed_suites") failed, $(count_cases 'was skipped' "$reports"/*.txt) skipped"
  return "$status"
}
