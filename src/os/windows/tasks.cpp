#include <thread>

#include "os/system.h"
#include "os/windows/win32.h"

namespace holdfast {
namespace {

class EventFlag final : public Flag {
public:
  void set() override { SetEvent(event_.get()); }
  void clear() override { ResetEvent(event_.get()); }
  bool is_set() override { return is_signalled(event_); }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {handle_of(event_.get())}; }

private:
  Handle event_ = new_event();
};

class Thread final : public Task {
public:
  explicit Thread(std::function<void()> work) : work_(std::move(work)), thread_([this] { work_(); }) {}

private:
  std::function<void()> work_;
  std::jthread thread_;
};

class Threads final : public Tasks {
public:
  std::unique_ptr<Task> start(std::function<void()> work) override {
    try {
      return std::make_unique<Thread>(std::move(work));
    } catch (const std::system_error&) {
      throw Error(Fault::unusable, "Could not start a thread.", "Check this machine's free memory.");
    }
  }
  std::unique_ptr<Flag> new_flag() override { return std::make_unique<EventFlag>(); }
};

}  // namespace

Tasks& real_tasks() {
  static auto* const tasks = new Threads;
  return *tasks;
}

}  // namespace holdfast
