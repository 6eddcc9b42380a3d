#include "cli/operands.h"
#include "run/acquisition.h"

namespace holdfast {

int release_command(const Invocation& invocation) {
  const std::vector<Key> keys = keys_in_operands(invocation);
  if (keys.empty()) {
    invocation.log.warning("The key is empty, so there is nothing to release.");
    return 0;
  }
  LockStore store = open_store(invocation.options, invocation.runtime);
  release_keys(store, keys);
  return 0;
}

}  // namespace holdfast
