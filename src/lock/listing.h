#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <mutex>

#include "base/retry.h"

namespace holdfast {

/// One pass over the locks of a store, which may take thousands of requests. Each is retried by itself, so an
/// error loses no progress. Any task may call any of its functions.
class Listing {
public:
  struct Options {
    /// No request goes on past this time. The listing then ends with an error.
    Instant give_up = never;
    /// Is told now and then how many records and classic locks have been read, by one task at a time.
    std::function<void(std::size_t)> on_progress;
    /// If set, a record that the store will not hand over does not end the listing. This is told instead, by
    /// one task at a time.
    std::function<void(const Error&)> on_unreadable;
  };

  explicit Listing(const Runtime& runtime) : runtime_(runtime) {}
  Listing(const Runtime& runtime, Options options) : runtime_(runtime), options_(std::move(options)) {}

  /// Gives what `attempt(deadline)` does, once that has ended without a transient error.
  template <typename Attempt>
  auto request(Attempt attempt) {
    throw_if_out_of_time();
    // A store that has never answered is most likely a wrong address.
    const Duration timeout = answered_ ? longest_request : first_contact_timeout;
    auto result = retry(runtime_, timeout, attempt, options_.give_up);
    answered_ = true;
    return result;
  }

  /// Calls `work(connection, item)` for each item below `items`, on several tasks. Each task has its own
  /// `connection`, which is below `connections`. Number 0 is the caller's, and only its errors are thrown: a
  /// server may refuse more connections, so what fails on another is done again on that one.
  void spread(std::size_t items, std::size_t connections,
              const std::function<void(std::size_t connection, std::size_t item)>& work);

  /// Calls `read`, which reads one record. If that fails for good, `on_unreadable` gets the error.
  void read_one(const std::function<void()>& read);

  void count_read(std::size_t count = 1);

private:
  void throw_if_out_of_time() const;

  Runtime runtime_;
  Options options_;
  std::atomic<bool> answered_ = false;
  /// It guards the next two.
  std::mutex counting_;
  std::size_t read_ = 0;
  Instant next_report_ = Instant::min();
};

}  // namespace holdfast
