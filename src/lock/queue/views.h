// A record and its entries as the rest of the program sees them.
#pragma once

#include "lock/lock.h"
#include "lock/queue/record.h"

namespace holdfast {

ProtocolName protocol_of(bool has_classic_half);

Party party_of(const Waiter& waiter);

/// Only the holders, the slots and the freeze. The record must have been advanced to `now`.
LockStatus holders_in(const Record& record, const Moment& now);

/// The whole status. The record must have been advanced to `now`.
LockStatus status_of(const Record& record, const Moment& now);

FoundHold found_hold(const Key& key, const Holder& holder);

}  // namespace holdfast
