#include <fmt/core.h>

#include <functional>

#include "action/inputs.h"
#include "action/lock_inputs.h"
#include "action/stages.h"
#include "action/step_state.h"
#include "base/error.h"
#include "base/version.h"
#include "options/table.h"

namespace holdfast {
namespace {

void warn_if_refused(Log& log, const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.fault() != Fault::usage) return;
    log.warning(
        fmt::format("{}\n  The lock step will fail, unless an earlier step changes this.", error.what()));
  }
}

}  // namespace

// An input may come from a step that has not run yet, so a missing one is not worth a warning.
int lock_pre(const Runtime& runtime) {
  Log& log = runtime.log;
  log.info(fmt::format("Holdfast {} runs on this machine.", version()));
  save_that_pre_ran();
  Options inputs(input_style);
  warn_if_refused(log, [&] { inputs = read_inputs(taken_by::lock_action, log); });
  warn_if_refused(
      log, [&] { read_lock_settings(inputs, {given_name(inputs).value_or("any")}, HoldKind::watched); });
  warn_if_refused(log, [&] { read_grace(inputs); });
  warn_if_refused(log, [&] { stops_if_lost(inputs); });
  warn_if_refused(log, [&] { read_skips(inputs); });
  warn_if_refused(log, [&] { keys_to_keep_alive(inputs); });
  if (inputs.has("run")) warn_if_refused(log, [&] { requested_shell(inputs); });
  if (inputs.has("store") || inputs.has("bucket")) warn_if_refused(log, [&] { open_store(inputs, runtime); });
  return 0;
}

}  // namespace holdfast
