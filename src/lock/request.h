#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "lock/identity.h"
#include "lock/store_pace.h"

namespace holdfast {

/// How many may hold a lock at once, and what their slots are called.
struct Slots {
  std::size_t count = 1;
  /// Empty, or `count` distinct entries.
  std::vector<std::string> pool;
  /// The store keeps the pool, so callers need not list it. It may be empty, and the entry that has been idle
  /// longest is first.
  bool is_stored = false;

  /// Whether a holder has to be told which slot it got.
  [[nodiscard]] bool are_told_apart() const { return count > 1 || !pool.empty() || is_stored; }

  [[nodiscard]] bool has_entry(const std::string& entry) const { return std::ranges::count(pool, entry) > 0; }

  [[nodiscard]] std::string label(std::size_t slot) const {
    return slot < pool.size() ? pool[slot] : std::to_string(slot);
  }

  /// The labels that are in no holder's `slots`, in the order in which they are given out.
  template <typename Holders>
  [[nodiscard]] std::vector<std::string> not_held_by(const Holders& holders) const {
    std::set<std::string_view> held;
    for (const auto& holder : holders) held.insert(holder.slots.begin(), holder.slots.end());
    std::vector<std::string> labels;
    for (std::size_t slot = 0; slot < count; ++slot) {
      if (!held.contains(label(slot))) labels.push_back(label(slot));
    }
    return labels;
  }

  bool operator==(const Slots&) const = default;
};

/// Where a caller's work stands among that of its group. A higher number is newer.
struct Sequence {
  std::string group;
  std::int64_t number = 0;

  bool operator==(const Sequence&) const = default;
};

/// One attempt at one leg of a workflow's job.
struct JobAttempt {
  /// It is the same in every attempt of the run.
  std::string leg;
  std::int64_t number = 1;

  bool operator==(const JobAttempt&) const = default;
};

/// A job that works under a hold with `until` keeps it this far ahead. The whole time from the grant to that
/// moment could be weeks, and each job would then add as much again.
inline constexpr Duration longest_term_with_until = 15min;

/// What a caller asks of each name that it takes.
struct LockRequest {
  Identity identity;
  Slots slots;
  bool shared = false;
  /// Whether a process stays with the hold, and so will notice an eviction.
  bool watched = true;
  /// The longest pause between two looks at the lock, if the caller has chosen one.
  std::optional<Duration> longest_poll;
  /// It stands in place of the number that a SQL store derives from the name.
  std::optional<std::int64_t> advisory_key;
  /// It is the same for all callers in one job of a workflow, and empty outside workflows.
  std::string job;
  /// Waiters with a higher one go first.
  std::int64_t priority = 0;
  std::optional<Sequence> sequence;
  /// For a reservation: the label by which later callers find it, without its key.
  std::string owner;
  /// For a reservation without an owner: what lets a re-run take it over.
  std::optional<JobAttempt> attempt;
  /// A job that works under the hold keeps it no further ahead than this.
  Duration longest_term = Duration::max();
  /// How many slots or entries it needs. They are granted together.
  std::size_t count = 1;
  /// False if all legs of the caller's matrix have the same `attempt`.
  bool knows_its_leg = true;
  /// A classic S3 lock names its holder with one text. If set, that is the context, not the whole identity.
  bool is_named_by_context = false;
  /// How many records the caller reads at each look while it waits. `poll_for_each_place` is multiplied by
  /// this.
  int records_at_each_look = 1;

  [[nodiscard]] Duration longest_poll_at(const StorePace& pace) const {
    return longest_poll.value_or(pace.longest_poll);
  }

  /// Whether others may hold the lock at the same time.
  [[nodiscard]] bool admits_others() const {
    return shared || slots.count > 1 || slots.is_stored || count > 1;
  }

  /// Whether its grant means something to other callers, and so must not count before it is complete.
  [[nodiscard]] bool needs_completing() const { return sequence || !owner.empty(); }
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

inline constexpr Duration shortest_term = 1s;

/// While a caller waits for more names or for a classic half, it holds what it has on a lease no longer than
/// this. If it dies meanwhile, those must not stand for a long `expires`.
inline constexpr Duration longest_lease_while_taking = 60s;

/// How long a hold lasts. At least one of `lease`, `expires` and `until` is set.
struct Term {
  /// It is renewed while the holder lives.
  std::optional<Duration> lease;
  /// A fixed end, counted from the grant.
  std::optional<Duration> expires;
  /// For a borrowed key: how far ahead each renewal keeps the hold itself. The lease is then the borrower's.
  std::optional<Duration> borrowed_for;
  bool lease_is_default = false;
  /// A fixed end on the calendar. The functions below go by `expires`, which `as_of` sets from it.
  std::optional<WallTime> until;
  /// `until` is only how long the hold stands if its holder dies. A live one renews it from there.
  bool is_kept_past_until = false;

  /// The term for a grant at `now`.
  [[nodiscard]] Term as_of(WallTime now) const {
    Term term = *this;
    if (until) term.expires = std::max<Duration>(*until - now, 1ms);
    return term;
  }

  /// The term by which a hold that was granted at `now` is kept.
  [[nodiscard]] Term once_granted(WallTime now) const {
    const Term term = as_of(now);
    return is_kept_past_until ? Term{.lease = std::min(term.first_ttl(), longest_term_with_until)} : term;
  }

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
