#include <fmt/core.h>

#include "base/duration.h"
#include "base/error.h"
#include "cli/operands.h"
#include "cli/store.h"
#include "run/exit_code.h"
#include "run/verdict.h"

namespace holdfast {

int renew_command(const Invocation& invocation) {
  const std::vector<Key> keys = keys_in_operands(invocation);
  const auto expires = invocation.options.duration("expires");
  if (keys.empty() || !expires) {
    throw Error(Fault::usage, keys.empty() ? "The key is empty." : "No --expires was given.",
                "Write: holdfast renew \"$key\" --expires 1h");
  }
  LockStore store = open_store(invocation);
  int code = 0;
  const auto losses = store.move_ends(keys, *expires);
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const Key& key = keys[index];
    if (const auto& loss = losses[index]) {
      invocation.log.error(fmt::format("This key no longer holds {} on {}: {}.\n  Acquire the lock again.",
                                       quote_names({key}), store.label(), loss->reason));
      code = exit_code::lost;
    } else {
      invocation.log.info(
          fmt::format("{} is held for {} from now.", quote_names({key}), format_duration(*expires)));
    }
  }
  return code;
}

}  // namespace holdfast
