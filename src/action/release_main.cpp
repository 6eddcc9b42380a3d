#include "action/announcement.h"
#include "action/inputs.h"
#include "action/job_guard.h"
#include "action/keeper_channel.h"
#include "action/lock_inputs.h"
#include "action/stages.h"
#include "github/step_io.h"
#include "options/settings.h"
#include "options/table.h"
#include "run/acquisition.h"
#include "run/exit_code.h"

namespace holdfast {

int release_main(const Runtime& runtime) {
  const Options inputs = read_inputs(taken_by::release_action);
  set_output("released", "false");
  const std::vector<Key> keys = parse_keys(inputs.text("key").value_or(""));
  if (keys.empty()) {
    runtime.log.warning(
        "`key` is empty, so nothing was released.\n  That is expected if the lock was never acquired. "
        "Otherwise check the expression, and the `outputs` of the job that acquired it.");
    return 0;
  }

  const std::vector<Announcement> announcements = announced_keepers();
  for (const Announcement& announced : announcements) {
    if (!announced.is_covered_by(keys) || end_work_under_hold(announced.keeper, job_is_green(), runtime))
      continue;
    // Post would no longer find that work, and would release.
    ask_keeper(announced.keeper, {.release = keys, .work_goes_on = true}, runtime);
    return exit_code::unusable;
  }

  // A keeper would take a release behind its back for a loss, and only it can end a hold on a connection.
  std::vector<Key> remaining = keys;
  bool released = false;
  int exit_code = 0;
  for (const Announcement& announced : announcements) {
    const auto reply = ask_keeper(announced.keeper, {.release = keys}, runtime);
    if (!reply) continue;
    for (const Key& key : reply->own_keys) std::erase(remaining, key);
    released = released || reply->released;
    if (exit_code == 0) exit_code = reply->exit_code;
  }
  if (!remaining.empty()) {
    LockStore store = open_store(inputs, runtime);
    released = release_keys(store, remaining) || released;
  }
  for (const Announcement& announced : announcements) {
    if (exit_code == 0 && announced.is_covered_by(keys)) announce_release(announced.keeper);
  }
  if (released) set_output("released", "true");
  return exit_code;
}

}  // namespace holdfast
