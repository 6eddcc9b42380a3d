// What stands behind the public classes. It is not installed.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "holdfast/holdfast.h"
#include "lock/lock_store.h"
#include "os/posix/descriptor.h"

namespace holdfast {

Failure::Kind failure_kind(Fault fault);

/// Calls `work`, and throws its errors as the public type.
template <typename Work>
auto with_public_failures(Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Failure(failure_kind(error.fault()), error.what());
  }
}

/// An opened store serves one thread at a time, so each claim borrows one for as long as it lasts.
class Store::Connections final : public Log, public std::enable_shared_from_this<Connections> {
public:
  Connections(std::string url, StoreOptions options) : url_(std::move(url)), options_(std::move(options)) {}

  /// It is returned when the last pointer to it goes.
  std::shared_ptr<LockStore> borrow();

  [[nodiscard]] const StoreOptions& options() const { return options_; }

  void write(Level level, std::string_view message) override;
  [[nodiscard]] bool verbose() const override { return static_cast<bool>(options_.logger); }

private:
  std::string url_;
  StoreOptions options_;
  std::mutex logging_;
  std::mutex lending_;
  std::vector<std::unique_ptr<LockStore>> idle_;
};

/// The hold belongs to the renewing thread, which steps aside whenever a caller wants it.
class Guard::State final : private Event {
public:
  State(std::shared_ptr<LockStore> store, Hold hold);

  /// The renewing thread's whole life.
  void keep(const std::function<void(const std::string&)>& on_loss);

  [[nodiscard]] bool held() const;
  [[nodiscard]] const Grant& grant(std::size_t index) const { return hold_.grants().at(index); }
  [[nodiscard]] Log& log() const { return store_->runtime().log; }
  bool refresh();
  bool release();

  /// Releases without throwing, and says whether the lock lasted until its release, whenever that was.
  bool finish();

  std::thread thread;

private:
  class Turn;

  bool is_set() override { return callers_ > 0; }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {knock_.read_end.handle()}; }

  std::shared_ptr<LockStore> store_;
  Hold hold_;
  std::atomic<Instant> held_until_;
  std::atomic<int> callers_ = 0;
  Pipe knock_;
  std::mutex using_hold_;
  std::condition_variable caller_left_;
  /// Set by the release.
  std::optional<bool> held_throughout_;
};

}  // namespace holdfast
