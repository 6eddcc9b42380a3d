#pragma once

#include <chrono>
#include <functional>

namespace holdfast::testing {

using namespace std::chrono_literals;

/// How long to wait for something that should happen. Generous, since only a failing test waits it out.
inline constexpr std::chrono::milliseconds patience = 60s;

/// Whether `happened` became true within `bound`.
[[nodiscard]] bool eventually(const std::function<bool()>& happened,
                              std::chrono::milliseconds bound = patience);

}  // namespace holdfast::testing
