#include "lock/wait.h"

#include <fmt/core.h>

#include "base/duration.h"
#include "base/retry.h"
#include "base/text.h"

namespace holdfast {
namespace {

// How long past the timeout a try goes on while it only loses races, which say nothing of the lock.
constexpr Duration longest_overtime = 30s;
/// A store that is only too busy is tried for longer than one that does not answer, since a few callers can
/// use up its writes for a while.
constexpr Duration overload_timeout = 20s;
/// Even a caller that tries only once has to get its credentials first.
constexpr Duration least_wait_for_credentials = 20s;
constexpr Duration withdrawal_timeout = 10s;
/// It leaves room for two requests that hang, but not for a long rate limit.
constexpr Duration longest_time_to_withdraw = 30s;
/// A runner kills a cancelled step after 7.5 s.
constexpr Duration longest_time_to_leave_a_queue = 5s;
constexpr int most_stale_grants = 5;
constexpr int most_times_run_out = 3;

class WaitLoop {
public:
  WaitLoop(Awaited& awaited, const Term& term, const Waiting& waiting, const Runtime& runtime)
      : awaited_(awaited),
        waiting_(waiting),
        runtime_(runtime),
        clock_(runtime.clock),
        term_(term),
        attempt_{.give_up = std::min(waiting.timeout ? clock_.now() + *waiting.timeout : never, fixed_end())},
        overtime_starts_(attempt_.give_up) {}

  WaitOutcome run() {
    while (!is_needless_ && !any_set(waiting_.cancel)) {
      const Instant started = clock_.now();
      if (started >= last_chance()) return TimedOut{.last_seen = last_seen_, .has_reached_until = true};
      const auto result = take();
      if (!result) continue;
      if (const auto* held = std::get_if<Held>(&*result)) {
        if (has_time_left(*held)) return *held;
        continue;
      }

      const auto& busy = std::get<Busy>(*result);
      if (busy.is_turned_away) return TimedOut{busy};
      if (term_.until && !busy.undecided) last_seen_ = busy;
      if (!busy.undecided && waiting_.on_busy) waiting_.on_busy(busy);
      throw_if_it_keeps_running_out(busy);
      if (busy.made_progress) overtime_starts_ = std::max(overtime_starts_, started);
      if (busy.undecided ? started - longest_overtime >= overtime_starts_ : started >= attempt_.give_up)
        return TimedOut{busy};
      Instant wake = std::min(clock_.now() + busy.pause, last_chance());
      if (started < attempt_.give_up) wake = std::min(wake, attempt_.give_up);
      clock_.sleep_until(wake, waiting_.cancel + awaited_.wakeups());
    }
    return Cancelled{};
  }

private:
  Instant fixed_end() { return term_.until ? clock_.now() + (*term_.until - clock_.wall()) : never; }

  /// After this, a grant would end before any work could start.
  Instant last_chance() { return term_.until ? fixed_end() - shortest_term : never; }

  /// A store that never answered is most likely a wrong address. One that did is waited for like the lock.
  bool rides_out_failures() { return answered_ && clock_.now() < attempt_.give_up; }

  /// If the store failed and is worth asking again, it pauses and gives nothing.
  std::optional<std::variant<Held, Busy>> take() {
    const Instant started = clock_.now();
    try {
      const Duration usual = rides_out_failures() ? longest_request : first_contact_timeout;
      const Deadline deadline = failures_.next_deadline(usual);
      is_needless_ = answered_ && waiting_.is_needless && waiting_.is_needless(deadline);
      if (is_needless_) return std::nullopt;
      const Term term = term_.as_of(clock_.wall());
      attempt_.ttl = term.first_ttl();
      attempt_.renewing = term.renewing();
      auto result = awaited_.take(attempt_, deadline);
      answered_ = true;
      failures_ = {};
      return result;
    } catch (const Error& error) {
      // Nothing was sent, so the store has not failed. The attempt has waited, so no pause follows.
      if (error.fault() == Fault::not_ready) {
        if (clock_.now() >= std::max(attempt_.give_up, began_ + least_wait_for_credentials)) throw;
        return std::nullopt;
      }
      answered_ = answered_ || error.fault() == Fault::overloaded;
      failures_.add(started, clock_.now());
      times_run_out_ = 0;
      const Duration timeout = error.fault() == Fault::overloaded ? overload_timeout : first_contact_timeout;
      if (!error.transient() || (failures_.have_lasted(timeout) && !rides_out_failures())) throw;
      if (failures_.count() == 5 && rides_out_failures()) {
        runtime_.log.warning(fmt::format("Still waiting, although the store fails. {}", error.what()));
      }
      runtime_.log.debug(fmt::format("Trying again: {}", error.cause()));
    }
    clock_.sleep_until(
        clock_.now() + back_off(failures_.count(), 100ms, answered_ ? 3s : 1s, runtime_.random),
        waiting_.cancel);
    return std::nullopt;
  }

  /// A grant can arrive with its lease all but spent. Taking it again renews it.
  bool has_time_left(const Held& held) {
    if (held.until - clock_.now() > attempt_.ttl / 2) return true;
    if (++stale_grants_ < most_stale_grants) return false;
    throw Error(
        Fault::unreachable,
        fmt::format("The store is too slow for a hold of {}: half of it was over by the time it was granted.",
                    format_duration(attempt_.ttl)),
        "Use a longer lease or expires.");
  }

  /// With no failure and no wait to explain that, it would take and drop the first names for ever.
  void throw_if_it_keeps_running_out(const Busy& busy) {
    if (!busy.undecided) times_run_out_ = 0;
    if (!busy.ran_out || ++times_run_out_ < most_times_run_out) return;
    throw Error(Fault::unreachable,
                fmt::format("The store is too slow for this many names with a hold of {}: {} ran out before "
                            "the last was granted.",
                            format_duration(attempt_.ttl), quote(busy.status.name)),
                "Use a longer lease or expires, or fewer names.");
  }

  Awaited& awaited_;
  const Waiting& waiting_;
  const Runtime& runtime_;
  Clock& clock_;
  Instant began_ = clock_.now();
  Term term_;
  Attempt attempt_;
  Busy last_seen_{.undecided = true};
  Instant overtime_starts_;
  bool answered_ = false;
  bool is_needless_ = false;
  FailuresInARow failures_;
  int stale_grants_ = 0;
  int times_run_out_ = 0;
};

void withdraw(Lock& lock, const Runtime& runtime) {
  const Instant end = runtime.clock.now() +
                      (lock.may_be_granted() ? longest_time_to_withdraw : longest_time_to_leave_a_queue);
  try {
    retry(runtime, withdrawal_timeout, [&](Deadline deadline) { return lock.release(deadline); }, end);
  } catch (const Error& error) {
    if (!lock.may_be_granted()) {
      runtime.log.info(fmt::format(
          "Could not leave the queue. Others will skip this caller's place there. {}", error.cause()));
      return;
    }
    runtime.log.warning(fmt::format(
        "Could not take back the request for the lock, so it may have been granted. {}\n  "
        "If so it frees itself when its time is up. `holdfast release --now` can free it with this key: {}",
        error.cause(), format_keys(keys_of(lock.grants()))));
  }
}

}  // namespace

WaitOutcome wait_until_granted(Awaited& awaited, const Term& term, const Waiting& waiting,
                               const Runtime& runtime) {
  return WaitLoop(awaited, term, waiting, runtime).run();
}

WaitResult wait_for(std::unique_ptr<Lock> lock, const Term& term, const Waiting& waiting,
                    const Runtime& runtime) {
  WaitOutcome result;
  try {
    result = wait_until_granted(*lock, term, waiting, runtime);
  } catch (...) {
    withdraw(*lock, runtime);
    throw;
  }
  if (const auto* held = std::get_if<Held>(&result))
    return Hold(std::move(lock), term.once_granted(runtime.clock.wall()), *held, runtime);
  withdraw(*lock, runtime);
  auto* timed_out = std::get_if<TimedOut>(&result);
  if (timed_out == nullptr) return Cancelled{};
  // A removal that only the withdrawal has found must not pass for a timeout, which a caller may take as no
  // failure.
  lock->throw_if_removed_by_id();
  return std::move(*timed_out);
}

}  // namespace holdfast
