#pragma once

#include "lock/classic_protocol.h"
#include "lock/queue/lock.h"

namespace holdfast {

/// One name under `protocol=both`: an entry in the record, and then the classic half. The record is the one
/// that can explain a loss.
class BothLock final : public Lock {
public:
  /// It is called again if the record shows that the lock is a stored pool, which the request cannot know.
  using NewHalf = std::function<std::unique_ptr<Lock>(const LockRequest&)>;

  BothLock(std::unique_ptr<QueueLock> entry, NewHalf new_half, ClassicProtocol& classic, LockRequest request,
           const Runtime& runtime);

  void look_ahead(Deadline deadline) override;
  void rest() override;
  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override;
  std::optional<Busy> frozen_past(Instant give_up, Deadline deadline) override {
    return entry_->frozen_past(give_up, deadline);
  }
  std::optional<Loss> complete(const Completion& completion, Deadline deadline) override;
  std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) override;
  std::optional<Loss> check(Deadline deadline) override;
  Release release(Deadline deadline) override;
  std::optional<Loss> hand_back(Duration term, Deadline deadline) override;
  [[nodiscard]] std::vector<Grant> grants() const override;
  Events wakeups() override;
  [[nodiscard]] bool may_be_granted() const override;
  void throw_if_removed_by_id() const override { entry_->throw_if_removed_by_id(); }
  [[nodiscard]] bool was_released_by_own_work() const override { return entry_->was_released_by_own_work(); }

private:
  /// The entry or the half.
  struct Side {
    /// What its last grant or renewal gave, while it is held.
    std::optional<Held> held;
    std::optional<Release> released;
    bool was_handed_back = false;
    std::optional<Loss> loss_at_hand_back;
  };

  /// A renewal of the entry whose half has not been renewed yet.
  struct HalfDoneRenewal {
    Held held;
    Instant good_until;
  };

  // Taking the two is in both_lock_taking.cpp.
  std::variant<Held, Busy> take_both(const Attempt& attempt, Deadline deadline);
  std::optional<Busy> take_entry(const Attempt& attempt, Deadline deadline);
  std::variant<Held, Busy> ask_for_entry(const Attempt& attempt, Deadline deadline);
  [[nodiscard]] bool expects_grant(const Attempt& attempt) const;
  void start_on_half(const Attempt& attempt, Deadline deadline);
  void let_go_of_half(Deadline deadline);
  void fit_half_to_record(Deadline deadline);
  std::optional<Busy> take_half(const Attempt& attempt, Deadline deadline);
  void note_entry(const Held& held, Duration ttl);
  bool renew_entry(Duration ttl, Renewing renewing, Deadline deadline);
  [[nodiscard]] Busy try_again() const;
  Busy start_again();
  bool remove_leftover_halves(const LockStatus& classic, Deadline deadline);

  static Duration ttl_of_half(Duration ttl, Renewing renewing, const Held& entry);
  std::optional<Loss> loss_from(const std::function<std::optional<Loss>()>& ask_entry,
                                const std::function<std::optional<Loss>()>& ask_half, Deadline deadline);
  std::optional<Loss> explained(const Loss& loss_of_half);

  void release_entry_first(Deadline deadline);
  void release_together(Deadline deadline);
  void unless_it_fails(const std::function<void()>& shortcut);

  std::unique_ptr<QueueLock> entry_;
  NewHalf new_half_;
  std::unique_ptr<Lock> half_;
  ClassicProtocol& classic_;
  LockRequest request_;
  Runtime runtime_;

  Side of_entry_;
  Side of_half_;
  /// What the entry's last grant or renewal asked for, while the half is awaited.
  Duration entry_ttl_{};
  Instant entry_is_due_;
  /// What taking the two gave, until the grant is complete.
  std::optional<Held> taken_;
  bool waiting_ = false;
  /// The record has been looked at, or a look has failed.
  bool has_arrived_ = false;
  bool has_looked_ahead_ = false;
  bool is_first_try_ = true;
  bool is_queued_ = false;
  /// False while the caller has got no further than the record's queue.
  bool half_was_asked_ = false;
  /// The entry was lost or frozen during the wait, so both have to be given back before going on.
  bool starts_again_ = false;
  std::optional<HalfDoneRenewal> half_done_;
};

}  // namespace holdfast
