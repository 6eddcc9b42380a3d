#include <unistd.h>

#include "cli/commands.h"
#include "cli/waiting.h"
#include "os/posix/descriptor.h"
#include "os/system.h"

namespace holdfast {

int acquire_command(const Invocation& invocation) {
  refuse_lists_as_names(invocation.operands, invocation.options);
  const LockSettings settings =
      read_lock_settings(invocation.options, invocation.operands, HoldKind::left_held);
  LockStore store = open_store(invocation.options, invocation.runtime);

  EndSignals signals;
  auto result = acquire_or_exit_code(invocation, store, settings, signals);
  if (const int* code = std::get_if<int>(&result)) return *code;
  Hold& hold = std::get<Acquired>(result).hold;

  if (write_all(STDOUT_FILENO, format_keys(hold.keys()) + "\n")) return 0;
  // Nobody could release a lock whose key never arrived.
  const Error failure =
      system_failure(Fault::usage, "print the key", "The lock was released again. Check where stdout goes.");
  hold.release();
  throw Error(failure);
}

}  // namespace holdfast
