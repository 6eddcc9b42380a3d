#include "lock/queue/freezes.h"

#include "lock/queue/rules.h"

namespace holdfast {
namespace {

/// For this long, `status` says who lifted a freeze and why.
constexpr Duration memory_of_a_thaw = 24h;

StoreTime end_of_freeze(const Freeze& freeze) { return freeze.until.value_or(StoreTime::max()); }

}  // namespace

bool is_frozen(const Record& record, const Moment& now) {
  return record.freeze && now.earliest < end_of_freeze(*record.freeze);
}

bool freeze_outlasts(const Record& record, std::optional<Duration> timeout, const Moment& now) {
  return timeout && record.freeze && record.freeze->until && now.guess + *timeout < *record.freeze->until;
}

bool set_freeze(Record& record, const Freeze& freeze, const Moment& now) {
  if (record.freeze && end_of_freeze(*record.freeze) > end_of_freeze(freeze)) return false;
  record.freeze = freeze;
  record.thaw.reset();
  advance_to(record, now);
  return true;
}

void lift_freeze(Record& record, const Freeze& seen, const Thaw& thaw, const Moment& now) {
  if (record.freeze != seen) return;
  // Time is applied first, so that the first waiter's turn is dated from now.
  advance_to(record, now);
  record.freeze.reset();
  record.thaw = thaw;
  advance_to(record, now);
}

std::optional<StoreTime> drop_ended_freeze(Record& record, const Moment& now) {
  if (record.thaw && now.earliest - record.thaw->at >= memory_of_a_thaw) record.thaw.reset();
  if (!record.freeze || is_frozen(record, now)) return std::nullopt;
  const std::optional<StoreTime> end = record.freeze->until;
  record.freeze.reset();
  return end;
}

}  // namespace holdfast
