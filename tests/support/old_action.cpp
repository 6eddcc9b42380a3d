#include "support/old_action.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "support/text.h"

namespace holdfast::testing {

std::optional<std::string> OldAction::try_lock(std::chrono::milliseconds expires) const {
  const auto key = new_key(expires);
  return wins_with(key) ? std::optional(key) : std::nullopt;
}

std::string OldAction::new_key(std::chrono::milliseconds expires) const {
  static std::atomic<int> made = 0;
  const auto created = now();
  return fmt::format("deploy.{}.00000000-0000-4000-8000-{:012}.{}", created, ++made,
                     created + expires.count());
}

bool OldAction::wins_with(const std::string& key) const {
  bucket_.put(key, "the old Action");
  auto keys = bucket_.list("deploy.");
  if (keys.size() > 1000) throw std::runtime_error("the old Action fails on a second page");
  std::erase_if(keys, [&](const std::string& listed) {
    const auto parts = split(listed, '.');
    if (parts.size() != 4) throw std::runtime_error("the old Action fails on " + listed);
    return std::stoll(parts[3]) < now();
  });
  if (!keys.empty() && std::ranges::min(keys) == key) return true;
  bucket_.remove(key);
  return false;
}

long long OldAction::now() const {
  return (std::chrono::system_clock::now().time_since_epoch() + skew_) / std::chrono::milliseconds(1);
}

}  // namespace holdfast::testing
