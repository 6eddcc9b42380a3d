#pragma once

#include <nlohmann/json_fwd.hpp>

#include "support/fault_proxy.h"

namespace holdfast::testing {

/// Stands before dynalite, and calculates what DynamoDB would charge for the requests that pass:
/// - A write takes a unit for each started KB of the larger of the old and the new item, even if its
///   condition fails.
/// - A strongly consistent read takes a unit for each started 4 KB, and one for an item that is absent.
class CapacityUnitMeter {
public:
  explicit CapacityUnitMeter(const std::string& upstream_url);

  [[nodiscard]] std::string url() const { return proxy_.url(); }
  [[nodiscard]] std::int64_t write_units() const { return write_units_; }
  [[nodiscard]] std::int64_t read_units() const { return read_units_; }
  /// Requests that those rules do not cover. Unless there are none, the units are too few.
  [[nodiscard]] int uncounted() const { return uncounted_; }

private:
  WebReply pass(const WebRequest& request);
  WebReply pass_write(const WebRequest& request, const nlohmann::json& item);

  std::atomic<std::int64_t> write_units_ = 0;
  std::atomic<std::int64_t> read_units_ = 0;
  std::atomic<int> uncounted_ = 0;
  /// It is held during a write, so that `stored_bytes_` has the size of the item that the write meets.
  std::mutex writing_;
  std::map<std::string, std::int64_t> stored_bytes_;
  FaultProxy proxy_;
};

}  // namespace holdfast::testing
