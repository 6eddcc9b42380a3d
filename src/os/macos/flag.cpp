#include <unistd.h>

#include <mutex>

#include "os/posix/kernel.h"

namespace holdfast {
namespace {

/// The pipe holds one byte while the flag is set, so neither call on it can block.
class PipeFlag final : public Flag {
public:
  void set() override {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(set_, true)) write_all(pipe_.write_end.get(), "!");
  }

  void clear() override {
    const std::lock_guard lock(mutex_);
    if (std::exchange(set_, false)) read_all(pipe_.read_end.get(), 0);
  }

  bool is_set() override {
    const std::lock_guard lock(mutex_);
    return set_;
  }

  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {pipe_.read_end.handle()}; }

private:
  Pipe pipe_;
  std::mutex mutex_;
  bool set_ = false;
};

}  // namespace

std::unique_ptr<Flag> new_system_flag() { return std::make_unique<PipeFlag>(); }

}  // namespace holdfast
