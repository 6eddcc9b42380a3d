#include <fmt/core.h>

#include "base/duration.h"
#include "base/error.h"
#include "cli/operands.h"
#include "cli/store.h"
#include "options/settings.h"
#include "run/exit_code.h"
#include "run/release.h"
#include "run/verdict.h"

namespace holdfast {

int renew_command(const Invocation& invocation) {
  auto [keys, owner, names] = holds_in_operands(invocation);
  const Term term = read_fixed_end(invocation.options);
  const bool lacks_key = !owner && keys.empty();
  if (lacks_key || (!term.expires && !term.until)) {
    throw Error(Fault::usage, lacks_key ? "The key is empty." : "No --expires or --until was given.",
                "Write: holdfast renew \"$key\" --expires 1h");
  }
  LockStore store = open_store(invocation);
  if (owner)
    keys = keys_of_owner(store, names, *owner, Log::Level::error, "it has to acquire the lock again");
  int code = owner && !are_for_names(keys, names) ? exit_code::lost : 0;
  const std::string how_long = term.until ? "until " + format_rfc3339(*term.until)
                                          : fmt::format("for {} from now", format_duration(term.first_ttl()));
  const auto losses = store.move_ends(keys, term);
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const Key& key = keys[index];
    if (const auto& loss = losses[index]) {
      invocation.log.error(fmt::format("This {} no longer holds {} on {}: {}.\n  Acquire the lock again.",
                                       owner ? "owner" : "key", quote_names({key}), store.label(),
                                       loss->reason));
      code = exit_code::lost;
    } else {
      invocation.log.info(fmt::format("{} is held {}.", quote_names({key}), how_long));
    }
  }
  return code;
}

}  // namespace holdfast
