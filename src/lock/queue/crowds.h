// The rules for a record that many callers write. It takes about one write in each round trip, and a caller's
// write succeeds only if nobody else's has come since its read. These functions do no I/O.
#pragma once

#include "lock/queue/record.h"

namespace holdfast {

/// A join or a grant gives way to others for no longer than this, and then tries once.
inline constexpr Duration longest_give_way = 3s;

/// The shortest lease in which everyone who renews the record gets through, if a write takes `write_time`.
/// It is zero while only one does.
Duration lease_for_crowd(const Record& record, Duration write_time);

/// The shortest lease with which all holders and borrowers together renew only once in `between_renewals`.
Duration lease_for_pace(const Record& record, Duration between_renewals);

/// When a renewal is late, for a lease that starts at `now`.
StoreTime renewal_is_late_at(const Moment& now, Duration lease);

/// Counts one more write, which is made at `time`.
void count_write(Record& record, StoreTime time);

/// Whether the record has been written within the last second or two.
bool is_in_motion(const Record& record, const Moment& now);

/// Whether others' writes may be what keeps a holder or a borrower from renewing.
bool has_late_holder(const Record& record, const Moment& now);

/// The same for a waiter that has to take its turn or to check in, until it may be taken for dead.
bool has_late_waiter(const Record& record, const Moment& now);

/// How long after its longest pause a waiter whose turn has come may still be alive.
Duration time_to_take_its_turn(const Record& record, const Waiter& waiter);

/// Whether this is a busy record's quiet second. A far caller that is not in the record yet cannot show that
/// it needs room, so near callers leave it one second in ten.
bool is_quiet_second(const Record& record, const Moment& now);

/// Whether the record is written so often that a caller with this round trip can only succeed in the quiet
/// second.
bool outpaces(const Record& record, const Moment& now, Duration round_trip);

/// The least time until a quiet second could start. It is zero within one.
Duration time_until_quiet_second(const Moment& now);

}  // namespace holdfast
