#pragma once

#include <cstddef>

namespace holdfast::limits {

inline constexpr std::size_t name_bytes = 1024;
inline constexpr std::size_t names = 32;
inline constexpr std::size_t slots = 1000;
inline constexpr std::size_t waiters = 1000;
inline constexpr std::size_t context_bytes = 4096;
inline constexpr std::size_t record_bytes = std::size_t{8} << 20;
inline constexpr std::size_t reply_bytes = std::size_t{8} << 20;

}  // namespace holdfast::limits
