#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "base/time.h"

namespace holdfast {

enum class Fault {
  usage,        ///< The caller's input is wrong.
  unreachable,  ///< No answer, or a failure that may pass. A write may have been applied.
  overloaded,   ///< The store answered, and is too busy for now. A write may have been applied.
  not_ready,    ///< The credentials are still being fetched, so nothing was sent.
  no_space,     ///< The store's disk is full, so nothing was written.
  denied,       ///< Credentials are missing, wrong or not permitted.
  busy,         ///< A holder is in the way of a change that cannot wait for it.
  removed,      ///< Somebody has removed the caller from the lock, before its work had started.
  unusable,     ///< The store is missing or unsafe, or holds a record that cannot be read.
};

/// The one exception type. Expected outcomes, such as a busy lock, are values instead.
class Error : public std::runtime_error {
public:
  /// `cause` says what failed and where, `fix` what to do. Both are whole sentences.
  Error(Fault fault, const std::string& cause, const std::string& fix = {})
      : std::runtime_error(fix.empty() ? cause : cause + "\n  " + fix), fault_(fault), cause_(cause) {}

  /// An `overloaded` error for which the time until the next useful try is known, as under a rate limit.
  Error(Duration wait, const std::string& cause, const std::string& fix)
      : Error(Fault::overloaded, cause, fix) {
    wait_ = wait;
  }

  [[nodiscard]] std::optional<Duration> wait() const { return wait_; }
  [[nodiscard]] Fault fault() const { return fault_; }
  [[nodiscard]] const std::string& cause() const { return cause_; }
  [[nodiscard]] bool transient() const {
    return fault_ == Fault::unreachable || fault_ == Fault::overloaded || fault_ == Fault::not_ready;
  }

  /// Someone may make room on a full disk. That is worth waiting for to keep or give up what the caller has,
  /// such as a lock or a result, but not to take a lock.
  [[nodiscard]] bool may_pass() const { return transient() || fault_ == Fault::no_space; }

private:
  Fault fault_;
  std::string cause_;
  std::optional<Duration> wait_;
};

}  // namespace holdfast
