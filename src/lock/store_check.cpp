#include "lock/store_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/duration.h"
#include "base/retry.h"
#include "lock/queue/stored_record.h"
#include "lock/wait.h"

namespace holdfast {
namespace {

constexpr Term scratch_term{.lease = 30s};
/// Another check may be under way, or may have died with the scratch lock.
constexpr Duration scratch_wait = 45s;
/// Below this, an offset cannot be told from the store's rounding.
constexpr Duration least_clock_offset = 2s;

Error scratch_contested() {
  return {Fault::overloaded, fmt::format("Others kept using the lock {}.", scratch_name),
          "Run one check at a time, and give no real lock that name."};
}

Error unsafe_store(const LockStore& store, std::string_view what) {
  return {Fault::unusable, fmt::format("{} {}.", store.label(), what),
          "Two holders could get the lock there. Use another store."};
}

// Whatever the record says, since the server behind an endpoint may have changed since it was verified.
std::string probe_conditions(const LockStore& store) {
  StoredRecord winner(store.records(), scratch_name, store.runtime());
  StoredRecord loser(store.records(), scratch_name, store.runtime());
  // A store that takes one write a second would never let all of these through in one attempt.
  const auto retry_alone = [&](const auto& step) { retry(store.runtime(), longest_request, step); };
  retry_alone([&](Deadline deadline) {
    winner.read(deadline);
    if (!winner.verify_conditions(deadline)) throw scratch_contested();
  });
  retry_alone([&](Deadline deadline) {
    loser.read(deadline);
    winner.read(deadline);
    if (winner.write(winner.record(), StoredRecord::Change::ordinary, deadline) != WriteOutcome::applied)
      throw scratch_contested();
  });
  retry_alone([&](Deadline deadline) {
    const WriteOutcome stale = loser.write(loser.record(), StoredRecord::Change::ordinary, deadline);
    if (stale == WriteOutcome::unknown) throw scratch_contested();
    if (stale == WriteOutcome::applied) throw unsafe_store(store, "accepted a write on an outdated version");
  });
  return "a second create and a write on an outdated version were refused";
}

std::string probe_lock(LockStore& store, const Identity& identity) {
  const auto take = [&](Duration timeout) {
    return wait_for(store.new_lock({scratch_name}, {.identity = identity}), scratch_term, {timeout},
                    store.runtime());
  };
  WaitResult first = take(scratch_wait);
  auto* hold = std::get_if<Hold>(&first);
  if (hold == nullptr) throw scratch_contested();
  WaitResult second = take(0s);
  auto* intruder = std::get_if<Hold>(&second);
  const auto loss = hold->refresh();
  if (intruder != nullptr) intruder->finish();
  if (const auto failure = hold->finish().failure) throw Error(*failure);
  if (intruder != nullptr) throw unsafe_store(store, "granted a lock that was held");
  if (loss) throw unsafe_store(store, "lost a lock just after granting it: " + loss->reason);
  return fmt::format("{} was taken, refused to a second caller, renewed and released", scratch_name);
}

std::string probe_clock(LockStore& store) {
  Clock& clock = store.runtime().clock;
  const WallTime before = clock.wall();
  const WallTime theirs = as_wall_time(store.read_clock(scratch_name));
  const Duration ahead = std::clamp(theirs, before, std::max(before, clock.wall())) - theirs;
  if (std::chrono::abs(ahead) < least_clock_offset)
    return fmt::format("within {} of the store's", format_duration(least_clock_offset));
  return fmt::format("{} {} the store's, which is the one that leases go by",
                     format_duration(std::chrono::abs(ahead)), ahead > 0s ? "ahead of" : "behind");
}

std::string probe_latency(LockStore& store) {
  Clock& clock = store.runtime().clock;
  std::array<Duration, 5> times{};
  for (Duration& time : times) {
    const Instant start = clock.now();
    store.inspect(scratch_name);
    time = clock.now() - start;
  }
  std::ranges::sort(times);
  return fmt::format("{}ms to look at a lock (median of {})", to_milliseconds(times[times.size() / 2]),
                     times.size());
}

}  // namespace

std::vector<Probe> plan_check(LockStore& store, const Identity& identity, bool create) {
  using enum Probe::Need;
  const Diagnostics& own = store.diagnostics();
  std::vector<Probe> plan = own.identity;
  const auto add = [&](const std::vector<Probe>& more) { plan.insert(plan.end(), more.begin(), more.end()); };
  if (create) add(own.creation);
  if (own.permissions) add(own.permissions(store.uses_classic_lock()));
  plan.push_back({"lock", essential, [&store, identity](Deadline) { return probe_lock(store, identity); }});
  if (store.uses_records())
    plan.push_back({"conditions", essential, [&store](Deadline) { return probe_conditions(store); }});
  plan.push_back({"clock", essential, [&store](Deadline) { return probe_clock(store); }});
  plan.push_back({"latency", essential, [&store](Deadline) { return probe_latency(store); }});
  add(own.observations);
  return plan;
}

}  // namespace holdfast
