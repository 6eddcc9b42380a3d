#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/runtime.h"
#include "lock/store_clock.h"
#include "net/http.h"

namespace holdfast {

/// The clock of a store that tells its time only in the Date headers of its replies. All connections to the
/// store share one, since each may lead to another front end.
class ReplyDates {
public:
  /// A Date is rounded down to this.
  static constexpr Duration resolution = 1s;

  /// A smaller disagreement is allowed for in silence. Some servers refresh their Date only once a second.
  static constexpr Duration tolerated_disagreement = 1s;

  /// `store` is for messages.
  ReplyDates(std::string store, const Runtime& runtime) : store_(std::move(store)), runtime_(runtime) {}

  /// The store's time, from a reply that has just come to a request that left after `asked`. Nothing if the
  /// reply has no Date. The first time that clocks prove to disagree, it warns.
  std::optional<StoreClockWatch::Reading> believe(const HttpReply& reply, Instant asked);

  [[nodiscard]] Duration disagreement() const { return watch_.disagreement(); }

  /// Set while the store's clocks differ by more than is tolerated.
  [[nodiscard]] std::optional<Error> fault() const;

private:
  std::string store_;
  Runtime runtime_;
  StoreClockWatch watch_;
  std::atomic<bool> warned_ = false;
};

}  // namespace holdfast
