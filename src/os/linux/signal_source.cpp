#include <unistd.h>

#include "os/posix/kernel.h"
#include "os/posix/signal_queue.h"

namespace holdfast {

SignalSource source_of(const siginfo_t& signal) {
  const bool from_kernel = signal.si_code > 0;
  if (from_kernel && is_fault(signal.si_signo)) return SignalSource::crash;
  const bool is_own = from_kernel ? signal.si_signo == SIGCHLD : signal.si_pid == getpid();
  return is_own ? SignalSource::itself : SignalSource::outside;
}

}  // namespace holdfast
