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

/// For a borrowed key that has been handed back.
std::string stays_held_message(const std::vector<Key>& keys);

/// Logs whatever went wrong. `after_loss` is added to the message about a loss. Gives an exit code if the
/// verdict overrides that of the work. A lock that could not be released does not, since it frees itself.
std::optional<int> report(const Verdict& verdict, const std::vector<Key>& keys, Log& log,
                          const std::string& after_loss = {});

/// Finishes the hold and reports the verdict. A loss is told at once, since the store may take long to
/// answer.
std::optional<int> finish_and_report(Hold& hold, const WorkEnd& work, Log& log,
                                     const std::string& after_loss);

/// For a process that a person may be waiting for. While this lives, an interrupt gives the store only a few
/// more seconds. Then the key is printed and the process ends.
class ReleaseWatch {
public:
  ReleaseWatch(const std::vector<Key>& keys, Interrupts& interrupts, const Runtime& runtime);
  ReleaseWatch(const ReleaseWatch&) = delete;
  ReleaseWatch& operator=(const ReleaseWatch&) = delete;
  ~ReleaseWatch();

private:
  void watch(const std::vector<Key>& keys, Interrupts& interrupts, const Runtime& runtime);

  std::unique_ptr<Flag> finished_;
  std::unique_ptr<Task> task_;
};

}  // namespace holdfast
