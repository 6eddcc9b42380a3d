#pragma once

#include <deque>
#include <optional>

#include "base/time.h"
#include "os/posix/witness.h"

namespace holdfast {

struct SentSignal {
  int signal;
  /// It was sent to the command's whole process group too.
  bool reached_group;
};

/// The signals that Holdfast was sent, and that its guard has yet to pass on.
class SentSignals {
public:
  /// `at` is when Holdfast had it. Repeats that pile up are merged, as the kernel merges them.
  void add(int signal, Instant at);

  /// The oldest. This waits for the witness, if there is one, until the deadline at most.
  std::optional<SentSignal> take(Witness* witness, Instant deadline);

  [[nodiscard]] bool empty() const { return waiting_.empty(); }

private:
  struct Arrival {
    int signal = 0;
    Instant at = Instant::min();
  };

  std::deque<Arrival> waiting_;
  Arrival last_to_group_;
};

}  // namespace holdfast
