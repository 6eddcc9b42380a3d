#include "os/posix/witness.h"

#include <sys/wait.h>
#include <unistd.h>

#include "os/posix/inheritance.h"
#include "os/posix/kernel.h"
#include "os/posix/signal_mask.h"
#include "os/posix/signal_queue.h"
#include "os/posix/socket_channel.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// Service managers and tree killers signal one process after another, and often Holdfast first.
constexpr Duration time_for_the_sender = 20ms;
constexpr Duration pending_poll = 2ms;

bool is_pending(int signal) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, signal) == 1;
}

bool take_pending(int signal) {
  const Instant give_up = real_clock().now() + time_for_the_sender;
  while (!is_pending(signal)) {
    // The kernel discards a pending suspension when CONT comes. The group has then been resumed anyway.
    if (suspends(signal) && is_pending(SIGCONT)) return true;
    if (real_clock().now() >= give_up) return false;
    real_clock().sleep_until(real_clock().now() + pending_poll, {});
  }
  const sigset_t wanted = only_signal(signal);
  int taken = 0;
  return sigwait(&wanted, &taken) == 0;
}

/// macOS throws an ignored signal away even while it is blocked, also one that is ignored only by default.
void ignore_no_signal() {
  struct sigaction caught{};
  caught.sa_handler = [](int) {};
  for (int signal = 1; signal < NSIG; ++signal) sigaction(signal, &caught, nullptr);
}

void answer_guard(Descriptor socket) {
  Connection guard(channel_over(std::move(socket)));
  while (const auto question = guard.receive_by(never)) {
    MessageReader fields(*question);
    const std::string number = fields.text();
    guard.send({number, take_pending(static_cast<int>(fields.number())) ? "yes" : "no"});
  }
}

}  // namespace

// If it cannot be started, every signal is passed on.
Witness::Witness(std::vector<int> kept, const std::function<void()>& last_act) {
  auto [ours, theirs] = new_socket_pair();
  const BlockedSignals for_the_witness(every_signal());
  const pid_t id = fork();
  if (id == 0) {
    ignore_no_signal();
    kept.push_back(theirs.get());
    close_descriptors_except(kept);
    answer_guard(std::move(theirs));
    last_act();
    _exit(EXIT_SUCCESS);
  }
  id_ = std::max(id, 0);
  connection_.emplace(channel_over(std::move(ours)));
}

Witness::~Witness() {
  if (id_ != 0 && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
}

bool Witness::has_had(int signal, Instant deadline) {
  const std::string number = field(++questions_);
  connection_->send({number, field(signal)});
  // An answer to an earlier question may still come, from when it was frozen.
  while (const auto answer = connection_->receive_by(deadline)) {
    if (!answer->empty() && answer->front() == number) return answer->back() == "yes";
  }
  return false;
}

}  // namespace holdfast
