#include "cli/waiting.h"

#include <csignal>

#include "frontend/exit_code.h"

namespace holdfast {

std::variant<Acquired, int> acquire_or_exit_code(const Invocation& invocation, LockStore& store,
                                                 const LockSettings& settings, EndSignals& signals) {
  const auto busy_code = invocation.options.integer("conflict-exit-code", 0, 255).value_or(exit_code::busy);
  AcquisitionHooks hooks{.cancel = {&signals}};
  if (invocation.log.can_draw_live_line()) {
    hooks.draw_live_line = [&](const std::string& line) { invocation.log.draw_live_line(line); };
  }

  auto result = acquire(store, settings, hooks);
  if (auto* acquired = std::get_if<Acquired>(&result)) {
    // A signal that came while the grant was on its way still means that the caller does not want it.
    if (!signals.is_set()) return std::move(*acquired);
    acquired->hold.release();
  } else {
    const auto& refusal = std::get<NotAcquired>(result);
    // With -E 0 a busy lock is no failure, and cron should have nothing to mail under --quiet.
    invocation.log.write(busy_code == 0 ? Log::Level::info : Log::Level::error, refusal.message);
    if (!refusal.cancelled) return static_cast<int>(busy_code);
  }
  return exit_code::of_signal(signals.take().value_or(SIGTERM));
}

}  // namespace holdfast
