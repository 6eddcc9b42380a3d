#pragma once

namespace holdfast::testing {

/// In a build by scripts/sanitize, where a process takes far more memory and time.
#ifdef UNDER_SANITIZER
inline constexpr bool under_sanitizer = true;
#else
inline constexpr bool under_sanitizer = false;
#endif

/// Give this to `env` for a process that sees the /proc of another PID namespace. The leak check would not
/// find the process's threads there.
inline constexpr const char* no_leak_check = "LSAN_OPTIONS=detect_leaks=0";

}  // namespace holdfast::testing
