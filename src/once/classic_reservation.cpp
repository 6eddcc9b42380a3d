#include "once/classic_reservation.h"

#include "base/retry.h"

namespace holdfast {

ClassicReservation::Owner ClassicReservation::reserve(Deadline deadline) {
  if (!marker_outcome_) marker_outcome_ = marker_.reserve(deadline);
  const EntryOutcome entry = entry_.reserve(deadline);
  if (entry == EntryOutcome::ours) return Owner::this_job;
  if (marker_outcome_ == EntryOutcome::taken) return Owner::earlier_job;
  const bool all_were_answered = marker_outcome_ == EntryOutcome::ours && entry == EntryOutcome::taken;
  return all_were_answered ? Owner::other_action : Owner::unknown;
}

void ClassicReservation::finish(const Source& result, Transfer& transfer) {
  if (!written_) written_ = entry_.write(blocks_of(result), transfer);
  // Only a finalized entry can be evicted or deleted, so this lets the marker go when the entry does.
  if (written_ == EntryOutcome::ours && marker_.reserved())
    marker_.write(source_of("{}"), transfer.runtime().clock, longest_request);
}

}  // namespace holdfast
