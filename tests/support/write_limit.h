#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "support/web.h"

namespace holdfast::testing {

/// Whether a write whose condition failed uses up its key's allowance.
enum class RefusedWrites { are_free, count };

/// Lets each key take one write in a given time, as Cloudflare R2 does.
class WriteLimit {
public:
  WriteLimit(std::chrono::milliseconds between, RefusedWrites refused)
      : between_(between), refused_(refused) {}

  /// Gives the reply of `write`. If it is too soon for `key`, it gives nothing, and `write` is not called.
  std::optional<WebReply> pass(const std::string& key, const std::function<WebReply()>& write);

  static WebReply too_many_requests();

private:
  struct Key {
    /// It is held during a write, since only the reply tells whether that write counts.
    std::mutex writing;
    std::chrono::steady_clock::time_point free_at;
  };

  Key& key_named(const std::string& name);

  std::chrono::milliseconds between_;
  RefusedWrites refused_;
  std::mutex mutex_;
  std::map<std::string, Key> keys_;
};

}  // namespace holdfast::testing
