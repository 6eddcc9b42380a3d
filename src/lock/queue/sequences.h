// The rules by which newer work supersedes older work of its group. These functions do no I/O.
#pragma once

#include "lock/queue/record.h"

namespace holdfast {

inline constexpr Duration memory_of_a_group = std::chrono::days(90);

/// False unless both are there, and of one group.
bool is_newer(const std::optional<Sequence>& one, const std::optional<Sequence>& other);

/// The mark of a higher number that has been granted in the same group, or null.
const GroupMark* superseding_mark(const Record& record, const std::optional<Sequence>& sequence);

/// The groups of holders and waiters count towards the limit, so that nobody is refused when its turn comes.
bool has_room_for_group(const Record& record, const std::optional<Sequence>& sequence);

/// Notes that the holder's sequence has been granted. The waiters that this supersedes are taken out, so that
/// none of them has to write.
void count_sequence(Record& record, const Holder& holder, const Moment& now);

/// Forgets the groups that nobody holds or waits in, and that have had no grant for `memory_of_a_group`.
void forget_unused_groups(Record& record, const Moment& now);

void forget_group(Record& record, const std::string& group);

}  // namespace holdfast
