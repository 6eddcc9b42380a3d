#include "run/acquisition.h"

#include <fmt/core.h>

#include "base/duration.h"
#include "base/error.h"
#include "base/text.h"
#include "lock/descriptions.h"
#include "os/system.h"
#include "run/own_holds.h"
#include "run/verdict.h"
#include "run/waiting_log.h"

namespace holdfast {
namespace {

/// A hold of this job ends only after this wait does. That is no harm if the other slots are enough for this
/// caller, and for each waiter ahead of it.
bool would_wait_for_itself(const Busy& busy, const AcquisitionHooks& hooks) {
  const Slots& slots = busy.status.slots;
  const std::vector<OwnHold> held = own_holds();
  std::vector<std::string> own;
  std::size_t own_slots = 0;
  for (const Party& holder : busy.status.holders) {
    if (find_entry(held, holder.id) == nullptr) continue;
    own.push_back(holder.id);
    const auto is_in_pool = [&](const std::string& entry) { return slots.has_entry(entry); };
    own_slots += slots.is_stored ? std::ranges::count_if(holder.slots, is_in_pool) : holder.count;
  }
  const std::size_t needed = std::max(busy.count, busy.largest_ahead ? busy.largest_ahead->count : 1);
  if (own.empty() || own_slots + needed <= slots.count) return false;
  return !hooks.will_run_out || std::ranges::none_of(own, hooks.will_run_out);
}

/// Empty for an ordinary grant.
std::string how_it_was_found(const Grant& grant) {
  if (grant.is_reentered && grant.end) {
    return fmt::format("\n  Its owner had {} already, so the key is the same. It now ends at {}.",
                       quote(grant.key.name), format_rfc3339(*grant.end));
  }
  if (!grant.is_takeover) return {};
  return fmt::format("\n  An earlier attempt of this job had left {} held. That hold's key no longer works.",
                     quote(grant.key.name));
}

std::string grant_message(const Acquired& acquired, const LockSettings& settings, const std::string& store) {
  std::string text = fmt::format("Acquired {} on {}", quote_names(acquired.hold.keys()), store);
  if (!acquired.waited_for.empty()) text += " after " + format_duration(acquired.waited);

  std::vector<std::string> details;
  const Grant& first = acquired.hold.grants().front();
  if (settings.request.shared) details.emplace_back("shared");
  if (acquired.hold.grants().size() == 1) {
    if (first.has_slots)
      details.push_back((settings.request.count > 1 ? "slots " : "slot ") + printable(first.slot));
    if (first.fence) details.push_back(fmt::format("fence {}", *first.fence));
  }
  const Term& term = acquired.hold.term();
  if (const auto& sequence = settings.request.sequence) details.push_back(describe(*sequence));
  if (!settings.request.owner.empty()) details.push_back("owner " + quote(settings.request.owner));
  if (term.lease) details.push_back("lease " + format_duration(*term.lease));
  if (settings.term.until) {
    details.push_back("until " + format_rfc3339(*settings.term.until));
  } else if (term.expires) {
    details.push_back("expires in " + format_duration(*term.expires));
  }
  text += fmt::format(" ({}).", join(details, ", "));
  for (const Grant& grant : acquired.hold.grants()) text += how_it_was_found(grant);
  return text;
}

}  // namespace

std::variant<Acquired, NotAcquired> acquire(LockStore& store, const LockSettings& settings,
                                            const AcquisitionHooks& hooks) {
  const Runtime& runtime = store.runtime();
  auto lock = store.new_lock(settings.names, settings.request);
  const Term term = store.with_default_lease(settings.term);
  const std::vector<Key> keys = keys_of(lock->grants());
  require_spare_files(store.connections_for(keys.size()));
  if (hooks.on_start) hooks.on_start(keys);

  WaitingLog waiting_log(runtime, hooks.draw_live_line);
  const auto on_busy = [&](const Busy& busy) {
    const bool in_vain = would_wait_for_itself(busy, hooks);
    if (settings.timeout == Duration::zero()) return;
    if (in_vain && busy.largest_ahead) {
      throw Error(
          Fault::usage,
          fmt::format(
              "This job already holds part of {}, and an earlier waiter needs that part too, so the job "
              "would wait for itself. That waiter is {}.",
              quote(busy.status.name), describe(*busy.largest_ahead)),
          "Take all that the job needs at once, with `count`.");
    }
    if (in_vain) {
      throw Error(
          Fault::usage,
          fmt::format("This job already holds {}, so it would wait for itself.", quote(busy.status.name)),
          "Take the lock once, release it before taking it again, or use another name.");
    }
    waiting_log.note(busy);
  };
  const auto is_needless = [&](Deadline deadline) {
    return hooks.is_needless && hooks.is_needless(keys, deadline);
  };
  auto result =
      wait_for(std::move(lock), term, {settings.timeout, hooks.cancel, on_busy, is_needless}, runtime);

  if (auto* hold = std::get_if<Hold>(&result)) {
    Acquired acquired{std::move(*hold), runtime.clock.wall(), waiting_log.waited(), waiting_log.waited_for()};
    runtime.log.info(grant_message(acquired, settings, store.label()));
    return acquired;
  }
  const auto* timed_out = std::get_if<TimedOut>(&result);
  NotAcquired missed = timed_out != nullptr
                           ? explain(*timed_out, settings, store.label())
                           : NotAcquired{true, fmt::format("Stopped waiting for {}.", quote_names(keys))};
  missed.waited = waiting_log.waited();
  missed.waited_for = waiting_log.waited_for();
  return missed;
}

HoldDescription describe(const Hold& hold) {
  std::vector<std::string> fences;
  std::vector<std::string> slots;
  for (const Grant& grant : hold.grants()) {
    if (grant.fence) fences.push_back(std::to_string(*grant.fence));
    slots.push_back(grant.slot);
  }
  const std::string held = environment(held_variable).value_or("") + " " + list_hold(hold);
  return {format_keys(hold.keys()), join(fences, "\n"), join(slots, "\n"), std::string(trim(held))};
}

}  // namespace holdfast
