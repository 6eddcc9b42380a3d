#pragma once

#include "lock/all_of.h"
#include "lock/classic_protocol.h"
#include "lock/queue/lock.h"

namespace holdfast {

/// One name under `protocol=both`: an entry in the record, and then the classic half. The record is the one
/// that can explain a loss.
class BothLock final : public Lock {
public:
  BothLock(std::unique_ptr<QueueLock> entry, std::unique_ptr<Lock> half, ClassicProtocol& classic,
           LockRequest request, const Runtime& runtime);

  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override;
  std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) override;
  std::optional<Loss> check(Deadline deadline) override;
  Release release(Deadline deadline) override;
  std::optional<Loss> hand_back(Duration term, Deadline deadline) override;
  [[nodiscard]] std::vector<Grant> grants() const override;
  Events wakeups() override;
  [[nodiscard]] bool was_released_by_own_work() const override { return entry_.was_released_by_own_work(); }

private:
  bool remove_leftover_halves(const LockStatus& classic, Deadline deadline);
  std::optional<Loss> loss_from(const std::function<std::optional<Loss>()>& ask_entry,
                                const std::function<std::optional<Loss>()>& ask_half, Deadline deadline);
  std::optional<Loss> explained(const Loss& loss_of_half, Deadline deadline);

  QueueLock& entry_;
  Lock& half_;
  /// It owns the two, and takes and releases them in order.
  AllOf halves_;
  ClassicProtocol& classic_;
  LockRequest request_;
  Runtime runtime_;
  bool half_was_handed_back_ = false;
  std::optional<Loss> loss_of_half_at_hand_back_;
};

}  // namespace holdfast
