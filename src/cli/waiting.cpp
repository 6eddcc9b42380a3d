#include "cli/waiting.h"

#include "run/exit_code.h"
#include "run/verdict.h"

namespace holdfast {

int busy_exit_code(const Invocation& invocation) {
  return static_cast<int>(invocation.options.integer("conflict-exit-code", 0, 255).value_or(exit_code::busy));
}

void refuse_group_without_sequence(const Invocation& invocation) {
  if (!invocation.options.has("group") || invocation.options.has("sequence")) return;
  throw Error(Fault::usage, "--group was given without --sequence, so it would order nothing.",
              "Add --sequence NUMBER. For work outside the order, such as a rollback, leave both out.");
}

AcquisitionHooks terminal_hooks(const Invocation& invocation) {
  if (!invocation.log.can_draw_live_line()) return {};
  return {.draw_live_line = [&log = invocation.log](const std::string& line) { log.draw_live_line(line); }};
}

std::variant<Acquired, int> acquire_or_exit_code(const Invocation& invocation, LockStore& store,
                                                 const LockSettings& settings, Interrupts& interrupts) {
  const int busy_code = busy_exit_code(invocation);
  AcquisitionHooks hooks = terminal_hooks(invocation);
  hooks.cancel = {&interrupts};

  auto result = acquire(store, settings, hooks);
  if (auto* acquired = std::get_if<Acquired>(&result)) {
    // A signal that came while the grant was on its way still means that the caller does not want it.
    if (!interrupts.is_set()) return std::move(*acquired);
    report(acquired->hold.finish(), acquired->hold.keys(), invocation.log);
  } else {
    const auto& refusal = std::get<NotAcquired>(result);
    const int code = refusal.why == NotAcquired::Why::superseded ? exit_code::superseded : busy_code;
    // With -E 0 a busy lock is no failure, and cron should have nothing to mail under --quiet.
    invocation.log.write(code == 0 ? refusal.level_when_skipped() : Log::Level::error, refusal.message);
    if (!refusal.cancelled) return code;
  }
  return interrupts.take_exit_code();
}

}  // namespace holdfast
