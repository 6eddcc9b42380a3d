#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lock/lock.h"
#include "lock/queue/stored_record.h"

namespace holdfast {

/// A claim that is kept as an entry in the lock's record.
class QueueLock final : public Lock {
public:
  /// `classic` says that the hold will have a classic half too.
  QueueLock(RecordStore& store, const std::string& name, const std::string& id, const LockRequest& request,
            bool classic, const Runtime& runtime);

  /// The entry that another process made. Renewals note `borrower` in it, if that is given.
  QueueLock(RecordStore& store, const Key& key, const std::optional<Borrower>& borrower,
            const Runtime& runtime);

  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override;
  std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) override;
  std::optional<Loss> check(Deadline deadline) override;
  ReleaseOutcome release(Deadline deadline) override;
  [[nodiscard]] std::vector<Grant> grants() const override { return {grant_}; }
  Events wakeups() override;
  [[nodiscard]] bool survives_lapse() const override { return !adopted_; }

  /// Reads the record, and gives this claim's entry among the holders, expired or not.
  std::optional<Holder> read_holder(Deadline deadline);

  /// Whether the record, as last read, has this claim in its queue.
  [[nodiscard]] bool is_waiting() const { return place_of(stored_.record(), applicant_.id).has_value(); }
  /// Whether it remembers that this claim was unlocked by force.
  [[nodiscard]] bool was_evicted() const { return eviction_of(stored_.record(), applicant_.id).has_value(); }

  /// Reads the record, and gives the ids of the holders whose time has not run out.
  std::vector<std::string> read_holder_ids(Deadline deadline);

private:
  /// If the entry is seen to have this expiry, the lock is held until `until`, whichever write put it there.
  struct Extension {
    Duration ttl;
    StoreTime expires;
    Instant until;
  };

  [[nodiscard]] const Holder* own_entry() const {
    return find_entry(stored_.record().holders, applicant_.id);
  }
  [[nodiscard]] std::optional<Loss> loss_in_record() const;
  [[nodiscard]] Record without_own_entry() const;

  std::variant<Held, Busy> act_on(Decision decision, Deadline deadline);
  std::optional<Held> extend(const Renewal& renewal, Deadline deadline);
  std::optional<Held> write_hold(Record record, Duration ttl, Deadline deadline);
  Held note_held(Instant until);
  Busy busy(const Record& record);
  Busy lost_race();
  void note_outcome_of_removal();
  void throw_if_late(Deadline deadline) const;

  Runtime runtime_;
  StoredRecord stored_;
  Applicant applicant_;
  Grant grant_;
  bool adopted_ = false;
  std::optional<Borrower> borrower_;

  bool arrived_ = false;
  /// The record may have an entry of ours, now or later.
  bool involved_ = false;
  std::optional<Extension> unconfirmed_;
  std::optional<Instant> held_until_;
  bool knows_of_eviction_ = false;
  ReleaseOutcome removed_ = ReleaseOutcome::not_held;

  int races_lost_ = 0;
  Instant join_not_before_;
  bool near_the_head_ = false;
  std::unique_ptr<Event> watch_;
};

}  // namespace holdfast
