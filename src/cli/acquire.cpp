#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/store.h"
#include "cli/waiting.h"
#include "os/streams.h"
#include "run/exit_code.h"
#include "run/verdict.h"

namespace holdfast {
namespace {

/// A name's control characters must not steer a terminal. So a terminal gets such a key escaped, as
/// $'...', which a shell turns back into the key.
std::string key_for_stdout(const Key& key) {
  const std::string text = format_key(key);
  return is_terminal(Stream::output) && printable(text) != text ? as_shell_word(text) : text;
}

}  // namespace

int acquire_command(const Invocation& invocation) {
  refuse_lists_as_names(invocation.operands, invocation.options);
  refuse_group_without_sequence(invocation);
  const LockSettings settings =
      read_lock_settings(invocation.options, invocation.operands, HoldKind::left_held);
  LockStore store = open_store(invocation);

  Interrupts interrupts;
  auto result = acquire_or_exit_code(invocation, store, settings, interrupts);
  if (const int* code = std::get_if<int>(&result)) return *code;
  Hold& hold = std::get<Acquired>(result).hold;

  std::string keys;
  for (const Key& key : hold.keys()) keys += key_for_stdout(key) + "\n";
  print(Stream::output, keys);
  const auto failure = output_failure({&interrupts}, /*reader_must_stay=*/true);
  if (!failure && drain(Stream::output, {&interrupts})) return 0;
  // Nobody could release a lock whose key never arrived.
  report(hold.finish(), hold.keys(), invocation.log);
  if (!failure) return interrupts.take_exit_code();
  const bool was_held_before = std::ranges::any_of(hold.grants(), &Grant::is_reentered);
  throw Error(Fault::usage, fmt::format("Could not print the key, so {}. {}",
                                        was_held_before ? "only what its owner had before stays held"
                                                        : "the lock is released again",
                                        failure->what()));
}

}  // namespace holdfast
