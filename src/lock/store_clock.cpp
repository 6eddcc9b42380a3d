#include "lock/store_clock.h"

#include <algorithm>

namespace holdfast {
namespace {

/// Two sound clocks drift apart by no more than one part in this many.
constexpr int drift_divisor = 1000;

}  // namespace

StoreClockWatch::Offset StoreClockWatch::Evidence::at_time_of(const Evidence& other) const {
  // Tasks may report their replies in any order.
  const Duration drift = std::max(other.answered - asked, answered - other.asked) / drift_divisor;
  return {offset.least - drift, offset.most + drift};
}

void StoreClockWatch::Evidence::compare_with(const Evidence& latest) {
  const Offset own = at_time_of(latest);
  if (latest.offset.least <= own.most && own.least <= latest.offset.most) {
    contradicted_since.reset();
  } else if (!contradicted_since) {
    contradicted_since = latest.answered;
  } else if (latest.answered - *contradicted_since >= forget_after) {
    *this = latest;
  }
}

StoreClockWatch::Reading StoreClockWatch::believe(Reading told, Instant asked, Instant answered) {
  const Duration told_now = told.now.time_since_epoch();
  const Evidence latest{.offset = {.least = told_now - answered.time_since_epoch(),
                                   .most = told_now + told.resolution - asked.time_since_epoch()},
                        .asked = asked,
                        .answered = answered};

  const std::scoped_lock lock(mutex_);
  if (!slowest_ || latest.offset.most <= slowest_->at_time_of(latest).most) slowest_ = latest;
  if (!fastest_ || latest.offset.least >= fastest_->at_time_of(latest).least) fastest_ = latest;
  slowest_->compare_with(latest);
  fastest_->compare_with(latest);

  const Offset slow = slowest_->at_time_of(latest);
  const Offset fast = fastest_->at_time_of(latest);
  // A slow reply may fit both clocks, and it is widened too, since it may be from either.
  disagreement_ = std::max<Duration>(fast.least - slow.most, 0s);
  if (disagreement_ == 0s) return told;
  const StoreTime earliest = std::min(told.now, StoreTime(answered.time_since_epoch() + slow.least));
  const StoreTime last =
      std::max(told.now + told.resolution, StoreTime(asked.time_since_epoch() + fast.most));
  return {earliest, last - earliest};
}

Duration StoreClockWatch::disagreement() const {
  const std::scoped_lock lock(mutex_);
  return disagreement_;
}

}  // namespace holdfast
