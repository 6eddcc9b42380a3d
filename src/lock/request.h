#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "lock/identity.h"

namespace holdfast {

/// How many may hold a lock at once, and what their slots are called.
struct Slots {
  std::size_t count = 1;
  /// Empty, or `count` distinct entries.
  std::vector<std::string> pool;

  [[nodiscard]] std::string label(std::size_t slot) const {
    return slot < pool.size() ? pool[slot] : std::to_string(slot);
  }
};

/// What a caller asks of each name that it takes.
struct LockRequest {
  Identity identity;
  Slots slots;
  bool shared = false;
  /// Whether a process stays with the hold, and so will notice an eviction.
  bool watched = true;
  /// The longest pause between two looks at the lock.
  Duration longest_poll = 5s;
  /// It stands in place of the number that a SQL store derives from the name.
  std::optional<std::int64_t> advisory_key;
  /// It is the same for all callers in one job of a workflow, and empty outside workflows.
  std::string job;

  /// Whether others may hold the lock at the same time.
  [[nodiscard]] bool admits_others() const { return shared || slots.count > 1; }
};

/// `advisory-key=NUMBER`, the name of the lock that has this SQL advisory key.
std::string name_of_advisory_key(std::int64_t key);
std::optional<std::int64_t> advisory_key_named_by(std::string_view name);

/// Whether a holder is going to renew, which others then make room for.
enum class Renewing {
  not_at_all,
  with_given_lease,
  /// The caller did not choose the lease, so it is lengthened to what a crowd needs.
  with_default_lease,
};

/// How long a hold lasts. At least one part is set.
struct Term {
  /// It is renewed while the holder lives.
  std::optional<Duration> lease;
  /// A fixed end, counted from the grant.
  std::optional<Duration> expires;
  /// For a borrowed key: how far ahead each renewal keeps the hold itself. The lease is then the borrower's.
  std::optional<Duration> borrowed_for;
  bool lease_is_default = false;

  [[nodiscard]] Renewing renewing() const {
    if (!lease || (expires && *expires <= *lease)) return Renewing::not_at_all;
    return lease_is_default ? Renewing::with_default_lease : Renewing::with_given_lease;
  }

  /// How long the grant stands without a renewal.
  [[nodiscard]] Duration first_ttl() const {
    return std::min(lease.value_or(Duration::max()), expires.value_or(Duration::max()));
  }
};

}  // namespace holdfast
