#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/store.h"
#include "cli/waiting.h"
#include "os/streams.h"
#include "run/exit_code.h"
#include "run/verdict.h"

namespace holdfast {

int acquire_command(const Invocation& invocation) {
  refuse_lists_as_names(invocation.operands, invocation.options);
  const LockSettings settings =
      read_lock_settings(invocation.options, invocation.operands, HoldKind::left_held);
  LockStore store = open_store(invocation);

  Interrupts interrupts;
  auto result = acquire_or_exit_code(invocation, store, settings, interrupts);
  if (const int* code = std::get_if<int>(&result)) return *code;
  Hold& hold = std::get<Acquired>(result).hold;

  print(Stream::output, format_keys(hold.keys()) + "\n");
  const auto failure = output_failure({&interrupts}, /*reader_must_stay=*/true);
  if (!failure && drain(Stream::output, {&interrupts})) return 0;
  // Nobody could release a lock whose key never arrived.
  report(hold.finish(), hold.keys(), invocation.log);
  if (!failure) return interrupts.take_exit_code();
  throw Error(Fault::usage,
              fmt::format("Could not print the key, so the lock is released again. {}", failure->what()));
}

}  // namespace holdfast
