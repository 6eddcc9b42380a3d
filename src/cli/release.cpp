#include "run/release.h"
#include "cli/operands.h"
#include "cli/store.h"
#include "run/own_holds.h"

namespace holdfast {

int release_command(const Invocation& invocation) {
  auto [keys, owner, names] = holds_in_operands(invocation);
  if (!owner && keys.empty()) {
    invocation.log.warning("The key is empty, so there is nothing to release.");
    return 0;
  }
  LockStore store = open_store(invocation);
  if (owner) keys = keys_of_owner(store, names, *owner, Log::Level::warning, "there was nothing to release");
  KeyRelease how = release_as_caller(own_watchers(), invocation.runtime);
  how.at_once = invocation.options.is_on("now");
  return release_keys(store, keys, how).exit_code;
}

}  // namespace holdfast
