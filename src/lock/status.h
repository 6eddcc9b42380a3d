#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "lock/identity.h"
#include "lock/request.h"

namespace holdfast {

struct Eviction {
  std::string by;
  std::string reason;

  bool operator==(const Eviction&) const = default;
};

/// A holder or a waiter, as others see it. Classic locks know only some of this.
struct Party {
  std::string id;
  Identity identity;
  std::optional<StoreTime> since;
  bool shared = false;
  // Holders only.
  std::optional<StoreTime> expires;
  std::optional<std::uint64_t> fence;
  std::string slot;
  std::optional<Eviction> eviction;
  bool has_classic_half = false;
};

struct LockStatus {
  std::string name;
  StoreTime now;
  Slots slots;
  std::vector<Party> holders;
  /// In the order in which they will be served.
  std::vector<Party> waiters;
  /// The store has no record of this name and nobody holds it. Never set where a hold leaves no record.
  bool never_used = false;
};

}  // namespace holdfast
