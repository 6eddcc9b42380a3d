#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lock/lock.h"
#include "lock/queue/freezes.h"
#include "lock/queue/stored_record.h"
#include "lock/queue/write_races.h"

namespace holdfast {

/// One caller's entry in a lock's record.
class QueueLock final : public Lock {
public:
  /// Whether the hold will have a classic half too. That can depend on whether the lock is a stored pool,
  /// which only the record says.
  struct HasHalf {
    bool without_stored_pool = false;
    bool with_stored_pool = false;
  };

  QueueLock(RecordStore& store, const std::string& name, const std::string& id, const LockRequest& request,
            HasHalf has_half, const Runtime& runtime);

  /// The entry that another process made. Renewals note `borrower` in it, if that is given.
  QueueLock(RecordStore& store, const Key& key, std::optional<std::string> borrower, const Runtime& runtime);

  void look_ahead(Deadline deadline) override;
  void rest() override { stored_.rest(); }
  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override;
  std::optional<Busy> frozen_past(Instant give_up, Deadline deadline) override;
  std::optional<Loss> complete(const Completion& completion, Deadline deadline) override;
  std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) override;
  std::optional<Loss> check(Deadline deadline) override;
  Release release(Deadline deadline) override;
  std::optional<Loss> hand_back(Duration term, Deadline deadline) override;
  [[nodiscard]] std::vector<Grant> grants() const override { return {grant_}; }
  Events wakeups() override;
  [[nodiscard]] bool may_be_granted() const override { return own_entry() != nullptr || unconfirmed_; }
  void throw_if_removed_by_id() const override;
  [[nodiscard]] bool was_released_by_own_work() const override { return released_by_own_work_; }

  /// After `release`: whether the hold stays in the record, because borrowers still work under it or another
  /// caller of its owner has its key.
  [[nodiscard]] bool stays_for_others() const { return own_entry() != nullptr; }

  /// Whether the record, as last seen, says that this waiter's turn has come.
  [[nodiscard]] bool is_due() const {
    const Waiter* waiter = find_entry(stored_.record().waiters, applicant_.id);
    return waiter != nullptr && waiter->due_since;
  }

  /// Whether the record, as last seen, says that a process owns or borrows this hold.
  [[nodiscard]] bool is_watched() const { return own_entry() != nullptr && has_watchers(*own_entry()); }

  /// Whether the record says which key all callers of the hold's owner are given.
  [[nodiscard]] bool has_stored_key() const { return own_entry() != nullptr && own_entry()->key_times; }

  [[nodiscard]] bool saw_a_freeze() const { return is_frozen(stored_.record(), stored_.moment()); }

  [[nodiscard]] bool saw_a_stored_pool() const { return stored_.record().slots.is_stored; }

  /// Whether the record, as last seen, has no holder, waiter or freeze.
  [[nodiscard]] bool is_idle() const {
    return stored_.record().holders.empty() && stored_.record().waiters.empty() && !stored_.record().freeze;
  }

  /// A time from before the last read of the record left.
  [[nodiscard]] Instant last_read_at() const { return stored_.asked_at(); }

  /// Whether the record, as last seen, says that the hold `id` was evicted and has ended.
  [[nodiscard]] bool saw_eviction_end(const std::string& id) const;

  /// Reads the record, and gives the ids of the holders whose time has not run out.
  std::vector<std::string> read_holder_ids(Deadline deadline);

private:
  /// If this caller's end is seen to be `expires`, it holds until `until`, whichever write put that there.
  struct Extension {
    Duration ttl;
    std::optional<StoreTime> expires;
    Instant until;
  };

  [[nodiscard]] const Holder* own_entry() const {
    return find_entry(stored_.record().holders, applicant_.id);
  }
  [[nodiscard]] bool is_waiting() const { return place_of(stored_.record(), applicant_.id).has_value(); }
  [[nodiscard]] std::optional<StoreTime> own_end(const Holder& entry) const;
  std::optional<Loss> notice_loss();

  void read(Deadline deadline);
  bool hears_of_its_turn();
  bool can_go_by_last_look(const Attempt& attempt);
  Decision decide_now(const Attempt& attempt);
  std::variant<Held, Busy> act(const Attempt& attempt, Deadline deadline);
  std::variant<Held, Busy> act_on(Decision decision, Deadline deadline);
  Busy reentry(const Holder& reservation);
  bool notice_removal_by_id();
  [[nodiscard]] Duration lease_for_crowd_in(const Record& record) const;
  [[nodiscard]] Busy undecided(Duration pause) const;
  std::optional<Held> extend(const Renewal& renewal, Deadline deadline);
  std::optional<Held> write_hold(Record record, Duration ttl, Deadline deadline);
  Held note_held(Instant until);
  Busy busy(const Record& record);
  Busy lost_race();
  [[nodiscard]] bool is_likely_unchanged() const;
  void note_outcome_of_removal();

  Runtime runtime_;
  StoredRecord stored_;
  Applicant applicant_;
  HasHalf has_half_;
  Grant grant_;
  /// The order of `unlock --id`. Once the caller has left, the record no longer has it.
  std::optional<Eviction> removal_by_id_;
  bool adopted_ = false;
  std::optional<std::string> borrower_;

  bool looked_ahead_ = false;
  bool arrived_ = false;
  /// A caller that leaves for a freeze, or for its owner's reservation, returns to its place if it has to.
  bool keeps_its_arrival_ = false;
  /// The record may have an entry of ours, now or later.
  bool involved_ = false;
  std::optional<Extension> unconfirmed_;
  std::optional<Instant> held_until_;
  /// The `look_after` of the completion that this caller has tried to write.
  std::optional<Instant> completing_after_;
  /// What the last renewal asked for.
  Duration renewed_for_{};
  bool has_default_lease_ = false;
  bool released_by_own_work_ = false;
  Release removed_{ReleaseOutcome::not_held};
  /// The record that a release assumed instead of reading. If its write fails, the next read is compared
  /// with this.
  std::optional<Record> guessed_record_;
  bool handing_back_ = false;
  std::optional<Loss> loss_at_hand_back_;

  WriteRaces races_{stored_, applicant_, runtime_};
  bool near_the_head_ = false;
  std::unique_ptr<Event> watch_;
};

}  // namespace holdfast
