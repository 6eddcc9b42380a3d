#include "run/release.h"
#include "cli/operands.h"
#include "cli/store.h"
#include "run/own_holds.h"

namespace holdfast {

int release_command(const Invocation& invocation) {
  const std::vector<Key> keys = keys_in_operands(invocation);
  if (keys.empty()) {
    invocation.log.warning("The key is empty, so there is nothing to release.");
    return 0;
  }
  LockStore store = open_store(invocation);
  KeyRelease how = release_as_caller(own_watchers(), invocation.runtime);
  how.at_once = invocation.options.is_on("now");
  return release_keys(store, keys, how).exit_code;
}

}  // namespace holdfast
