// cnuss/actions-run-once reserves one cache entry, runs the script, and then finalizes the entry with the
// result. Holdfast's winner reserves the same entry, so that each of the two Actions waits for the other.
//
// A reservation does not say who made it, and that of a dead job stays. So before a Holdfast job asks for
// that entry, it reserves a marker. If the marker was free and the entry is not, the other Action has it.
#pragma once

#include <optional>

#include "once/entry_writer.h"

namespace holdfast {

class ClassicReservation {
public:
  enum class Owner {
    this_job,
    other_action,
    /// An earlier Holdfast job asked for it. If that one found it taken, its attempt says so.
    earlier_job,
    /// A reply was lost, so this job's own request may have made the reservation.
    unknown,
  };

  ClassicReservation(EntryWriter marker, EntryWriter entry)
      : marker_(std::move(marker)), entry_(std::move(entry)) {}

  /// Only for the job that has won an attempt. After a transient error, the same call carries on.
  Owner reserve(Deadline deadline);

  [[nodiscard]] bool is_ours() const { return entry_.reserved(); }

  /// Gives `result` to the jobs of the other Action. After a transient error, the same call carries on.
  void finish(const Source& result, Transfer& transfer);

private:
  EntryWriter marker_;
  EntryWriter entry_;
  std::optional<EntryOutcome> marker_outcome_;
  std::optional<EntryOutcome> written_;
};

}  // namespace holdfast
