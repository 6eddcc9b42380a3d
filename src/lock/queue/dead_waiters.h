// The rules by which waiters find out that others ahead of them are dead. A waiter writes nothing while it
// waits, so it can be missed only when it has to write: to take its turn, or to check in. One that is taken
// for dead and is only slow returns to its place. These functions do no I/O.
#pragma once

#include "lock/queue/record.h"
#include "lock/queue/slots.h"

namespace holdfast {

/// Asks the waiter at `place`, the first whose turn has not come, to check in from `since` on if somebody
/// behind it fits into `room`. Otherwise a dead writer would keep readers out until all other readers had
/// left.
void ask_to_check_in(Record& record, std::size_t place, const Room& room, StoreTime since);

/// The waiter at `place` shows that it is alive, if it has to by now. Gives whether it had to.
bool check_in(Record& record, std::size_t place, Duration between_check_ins, const Moment& now);

/// When the waiter at `place` may take for dead those ahead of it, if one of them fails to write. Each of
/// them has looked by then, and any that was alive has had an earlier chance to do the same.
std::optional<StoreTime> skipping_time(const Record& record, std::size_t place);

/// Takes them out once that time has come, and gives whether it has.
bool skip_the_dead(Record& record, std::size_t place, const Moment& now);

/// Empties the queue of a lock that nobody holds, once a newcomer would take all who are in it for dead.
void drop_abandoned_queue(Record& record, const Moment& now);

/// Whether the waiter has had all the time that it needs to take its turn or to check in.
bool is_overdue(const Record& record, const Waiter& waiter, const Moment& now);

}  // namespace holdfast
