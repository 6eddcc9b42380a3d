#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "frontend/acquisition.h"

namespace holdfast {

int release_command(const Invocation& invocation) {
  if (invocation.operands.empty()) {
    throw Error(Fault::usage, "No key was given.",
                "Pass the key that `holdfast acquire` printed: holdfast release \"$key\"");
  }
  const std::vector<Key> keys = parse_keys(join(invocation.operands, "\n"));
  if (keys.empty()) {
    invocation.log.warning("The key is empty, so there is nothing to release.");
    return 0;
  }
  LockStore store = open_store(invocation.options, invocation.runtime);
  release_keys(store, keys);
  return 0;
}

}  // namespace holdfast
