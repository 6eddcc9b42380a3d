#pragma once

#include <optional>

#include "lock/queue/stored_record.h"

namespace holdfast {

/// When a caller that wants a place or a grant tries to write: it backs off after races that it has lost, and
/// gives way to those who need the record more. Renewals, releases and evictions never ask.
class WriteRaces {
public:
  WriteRaces(const StoredRecord& stored, const Applicant& applicant, const Runtime& runtime)
      : stored_(stored), applicant_(applicant), runtime_(runtime) {}

  /// Nothing if the caller may write the record as it was last read. Otherwise the pause before its next
  /// look.
  std::optional<Duration> hold_back(bool is_grant);

  /// Gives the pause before the next look.
  Duration note_lost(bool may_be_granted);
  void note_won();

private:
  [[nodiscard]] std::optional<Duration> rest_of_back_off(bool is_grant) const;
  [[nodiscard]] Duration pause_before_it_could_be_idle() const;
  /// A read and a write.
  [[nodiscard]] Duration time_for_a_try() const;
  [[nodiscard]] bool others_need_room() const;
  [[nodiscard]] bool is_queued() const { return place_of(stored_.record(), applicant_.id).has_value(); }
  [[nodiscard]] bool is_outpaced() const;

  const StoredRecord& stored_;
  const Applicant& applicant_;
  Runtime runtime_;
  /// In a row.
  std::size_t lost_ = 0;
  Instant backs_off_until_;
  std::optional<Instant> gives_way_since_;
};

}  // namespace holdfast
