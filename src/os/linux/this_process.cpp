#include <sys/auxv.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <mutex>

#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// The descriptor is readable while the flag is set.
class EventFlag final : public Flag {
public:
  EventFlag() : counter_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!counter_)
      throw system_failure(Fault::unusable, "make an event", "Check the limit on open files (ulimit -n).");
  }

  void set() override {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(set_, true)) eventfd_write(counter_.get(), 1);
  }

  void clear() override {
    const std::lock_guard lock(mutex_);
    eventfd_t count = 0;
    if (std::exchange(set_, false)) eventfd_read(counter_.get(), &count);
  }

  bool is_set() override {
    const std::lock_guard lock(mutex_);
    return set_;
  }

  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {counter_.handle()}; }

private:
  Descriptor counter_;
  std::mutex mutex_;
  bool set_ = false;
};

}  // namespace

std::unique_ptr<Flag> new_system_flag() { return std::make_unique<EventFlag>(); }

std::pair<Descriptor, Descriptor> new_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_failure(Fault::unusable, "make a pair of local sockets");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::string own_executable() {
  constexpr const char* own_link = "/proc/self/exe";
  // Holdfast never changes its folder, so the path that it was started by is still good where /proc is not.
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives that path's address as a number.
  return access(own_link, X_OK) == 0 ? own_link : reinterpret_cast<const char*>(getauxval(AT_EXECFN));
}

void name_this_process(const std::string& name) { prctl(PR_SET_NAME, name.c_str()); }

}  // namespace holdfast
