#pragma once

namespace holdfast::testing {

/// In a build by scripts/sanitize, where a process takes far more memory and time.
#ifdef UNDER_SANITIZER
inline constexpr bool under_sanitizer = true;
#else
inline constexpr bool under_sanitizer = false;
#endif

}  // namespace holdfast::testing
