#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>

#include "os/posix/kernel.h"
#include "os/posix/signal_mask.h"

namespace holdfast {
namespace {

std::atomic<int> pipe_for_child_changes;

void note_child_change(int /*signal*/) {
  const int interrupted_errno = errno;
  // A full pipe wakes its reader already.
  [[maybe_unused]] const ssize_t written = write(pipe_for_child_changes, "!", 1);
  errno = interrupted_errno;
}

class ChildChanges final : public Event {
public:
  ChildChanges() {
    fcntl(pipe_.read_end.get(), F_SETFL, O_NONBLOCK);
    fcntl(pipe_.write_end.get(), F_SETFL, O_NONBLOCK);
    pipe_for_child_changes = pipe_.write_end.get();
    struct sigaction noting{};
    noting.sa_handler = note_child_change;
    noting.sa_flags = SA_RESTART;
    sigaction(SIGCHLD, &noting, nullptr);
    pthread_sigmask(SIG_UNBLOCK, &child_signal_, nullptr);
  }
  ChildChanges(const ChildChanges&) = delete;
  ChildChanges& operator=(const ChildChanges&) = delete;
  ~ChildChanges() override { pthread_sigmask(SIG_BLOCK, &child_signal_, nullptr); }

  bool is_set() override {
    std::array<char, 256> changes{};
    return read(pipe_.read_end.get(), changes.data(), changes.size()) > 0;
  }

  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {pipe_.read_end.handle()}; }

private:
  Pipe pipe_;
  sigset_t child_signal_ = only_signal(SIGCHLD);
};

}  // namespace

std::unique_ptr<Event> watch_children() { return std::make_unique<ChildChanges>(); }

}  // namespace holdfast
