#include "support/eventually.h"

#include <algorithm>
#include <thread>

namespace holdfast::testing {

bool eventually(const std::function<bool()>& happened, std::chrono::milliseconds bound) {
  const auto end = std::chrono::steady_clock::now() + bound;
  for (auto pause = 2ms; !happened(); pause = std::min(pause * 2, 50ms)) {
    if (std::chrono::steady_clock::now() >= end) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace holdfast::testing
