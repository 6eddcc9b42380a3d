#include "os/streams.h"

#include <cerrno>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "base/error.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// Long enough that a message keeps its place among the command's own output, unless the reader has stopped.
constexpr Duration longest_print = 200ms;

class StreamWriter {
public:
  explicit StreamWriter(Stream stream) : stream_(stream) {}

  void print(std::string_view bytes) {
    std::unique_lock lock(mutex_);
    if (failure_ || bytes.empty()) return;
    if (!task_ && !start()) {
      if (!write_directly(stream_, bytes)) failure_ = {errno, std::generic_category()};
      return;
    }
    const bool reader_is_behind = unwritten_ > 0 && stalled_;
    queue_.emplace_back(bytes);
    unwritten_ += bytes.size();
    changed_.notify_all();
    if (!reader_is_behind)
      stalled_ = !changed_.wait_for(lock, longest_print, [&] { return unwritten_ == 0; });
  }

  bool drain(const Events& cancel, Instant deadline, std::size_t backlog) {
    while (!is_within(backlog)) {
      if (any_set(cancel) || real_clock().now() >= deadline) return false;
      real_clock().sleep_until(deadline, cancel + Events{progress_.get()});
    }
    return true;
  }

  std::error_code failure() {
    const std::lock_guard lock(mutex_);
    return failure_;
  }

private:
  /// False at the limit on threads or files, which has to be reported somehow.
  bool start() {
    try {
      progress_ = real_tasks().new_flag();
      task_ = real_tasks().start([this] { write_for_ever(); });
    } catch (const Error&) {
      return false;
    }
    return true;
  }

  bool is_within(std::size_t backlog) {
    const std::lock_guard lock(mutex_);
    if (progress_) progress_->clear();
    return unwritten_ <= backlog;
  }

  [[noreturn]] void write_for_ever() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return !queue_.empty(); });
      const std::string bytes = std::move(queue_.front());
      queue_.pop_front();
      const bool has_failed = static_cast<bool>(failure_);
      lock.unlock();
      const int error = has_failed || write_directly(stream_, bytes) ? 0 : errno;
      lock.lock();
      if (error != 0) failure_ = {error, std::generic_category()};
      unwritten_ -= bytes.size();
      changed_.notify_all();
      progress_->set();
    }
  }

  Stream stream_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> queue_;
  std::size_t unwritten_ = 0;
  /// The last print gave up waiting.
  bool stalled_ = false;
  std::error_code failure_;
  std::unique_ptr<Flag> progress_;
  std::unique_ptr<Task> task_;
};

/// The writers are never destroyed, since their tasks may be stuck in a write when the process exits.
StreamWriter& writer_of(Stream stream) {
  static auto* const output = new StreamWriter(Stream::output);
  static auto* const errors = new StreamWriter(Stream::errors);
  return stream == Stream::output ? *output : *errors;
}

}  // namespace

void print(Stream stream, std::string_view bytes) { writer_of(stream).print(bytes); }

bool drain(Stream stream, const Events& cancel, Instant deadline, std::size_t backlog) {
  return writer_of(stream).drain(cancel, deadline, backlog);
}

std::error_code write_failure(Stream stream) { return writer_of(stream).failure(); }

}  // namespace holdfast
