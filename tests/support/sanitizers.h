#pragma once

namespace holdfast::testing {

/// In a build by scripts/sanitize, where a process takes far more memory and time.
#ifdef UNDER_SANITIZER
inline constexpr bool under_sanitizer = true;
#else
inline constexpr bool under_sanitizer = false;
#endif

/// For `env`, where /proc is that of another PID namespace. The leak check looks there for a process's
/// threads.
inline constexpr const char* no_leak_check = "LSAN_OPTIONS=detect_leaks=0";

}  // namespace holdfast::testing
