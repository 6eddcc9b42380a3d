// The rules for `unlock --id`, by which one caller is kept from the lock for good. These functions do no I/O.
#pragma once

#include "lock/queue/record.h"

namespace holdfast {

/// Takes the caller out of the queue, and notes it, since it would otherwise join again. A holder is only
/// noted, because it may still be waiting for another name, and would then take this one again too.
void remove_caller(Record& record, const std::string& id, const Eviction& order, const Moment& now);

/// Is called once the caller has learnt of its removal.
void forget_removed_caller(Record& record, const std::string& id);

/// A caller that has not learnt of its removal within a week is taken for dead.
void forget_old_removed_callers(Record& record, const Moment& now);

}  // namespace holdfast
