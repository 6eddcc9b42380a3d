#include <sys/eventfd.h>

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

}  // namespace holdfast
