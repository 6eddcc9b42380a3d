// Puts the verdict on a hold into words and an exit code, which are the same for every command and Action.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lock/hold.h"
#include "os/interrupts.h"

namespace holdfast {

/// The names, quoted, for a message.
std::string quote_names(const std::vector<Key>& keys);

/// Logs whatever went wrong. `after_loss` is added to the message about a loss. Gives an exit code if the
/// verdict overrides that of the work. A lock that could not be released does not, since it frees itself.
std::optional<int> report(const Verdict& verdict, const std::vector<Key>& keys, Log& log,
                          const std::string& after_loss = {});

/// `Hold::finish`, for a process that a person may be waiting for. If an interrupt comes and the store still
/// does not answer, it prints the key and ends the process.
Verdict finish_unless_interrupted(Hold& hold, const WorkEnd& work, Interrupts& interrupts,
                                  const Runtime& runtime);

}  // namespace holdfast
