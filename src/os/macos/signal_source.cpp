#include <unistd.h>

#include "os/posix/kernel.h"
#include "os/posix/signal_queue.h"

namespace holdfast {

// macOS keeps one sender and one code for the whole process, so a signal may show those of a later one, or
// zeros if it was blocked for a while. They are therefore read only for the signals that a process can bring
// on itself. The code of `kill` is 0 there, and not SI_USER.
SignalSource source_of(const siginfo_t& signal) {
  const int number = signal.si_signo;
  const bool has_sender = signal.si_code == 0 || signal.si_code == SI_USER;
  if (has_sender && signal.si_pid != 0 && signal.si_pid != getpid()) return SignalSource::outside;
  if (is_fault(number)) return SignalSource::crash;
  const bool may_be_own = number == SIGCHLD || number == SIGPIPE || number == SIGXFSZ || number == SIGABRT;
  return may_be_own ? SignalSource::itself : SignalSource::outside;
}

}  // namespace holdfast
