#include "base/random.h"

#include <fmt/core.h>

namespace holdfast {

std::string Random::uuid() {
  const std::uint64_t high = next();
  const std::uint64_t low = next();
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xffff, high & 0xfff,
                     0x8000 | (low >> 50), low & 0xffff'ffff'ffff);
}

Duration Random::up_to(Duration limit) {
  if (limit <= 0s) return 0s;
  return Duration(next() % (static_cast<std::uint64_t>(limit.count()) + 1));
}

}  // namespace holdfast
