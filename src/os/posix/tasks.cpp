#include <pthread.h>

#include <cerrno>

#include "os/posix/kernel.h"
#include "os/posix/signal_mask.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// musl gives a thread 128 KiB, which is too little for libcurl and OpenSSL together.
constexpr std::size_t task_stack_bytes = std::size_t{2} << 20;

class Thread final : public Task {
public:
  explicit Thread(std::function<void()> work) : work_(std::move(work)) {
    const BlockedSignals left_to_the_main_thread(every_signal());
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, task_stack_bytes);
    const int error = pthread_create(&thread_, &attributes, run, this);
    pthread_attr_destroy(&attributes);
    errno = error;
    if (error != 0)
      throw system_failure(Fault::unusable, "start a thread", "Check the limit on processes (ulimit -u).");
  }
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() override { pthread_join(thread_, nullptr); }

private:
  static void* run(void* self) {
    static_cast<Thread*>(self)->work_();
    return nullptr;
  }

  std::function<void()> work_;
  pthread_t thread_{};
};

class Threads final : public Tasks {
public:
  std::unique_ptr<Task> start(std::function<void()> work) override {
    return std::make_unique<Thread>(std::move(work));
  }
  std::unique_ptr<Flag> new_flag() override { return new_system_flag(); }
};

}  // namespace

Tasks& real_tasks() {
  static auto* const tasks = new Threads;
  return *tasks;
}

}  // namespace holdfast
