#pragma once

#include <functional>
#include <memory>

#include "lock/lock.h"

namespace holdfast {

/// One name for a caller with an owner. At each look it goes on with the owner's reservation if there is one,
/// and otherwise waits for a hold of its own. It never gives up a reservation that it only found.
class ReentrantLock final : public Lock {
public:
  using Adopt = std::function<std::unique_ptr<Lock>(const FoundHold&)>;

  ReentrantLock(std::unique_ptr<Lock> fresh, Adopt adopt, LockRequest request)
      : fresh_(std::move(fresh)), adopt_(std::move(adopt)), request_(std::move(request)) {}

  void look_ahead(Deadline deadline) override { fresh_->look_ahead(deadline); }
  void rest() override { fresh_->rest(); }
  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override;
  std::optional<Busy> frozen_past(Instant give_up, Deadline deadline) override {
    return current().frozen_past(give_up, deadline);
  }
  std::optional<Loss> complete(const Completion& completion, Deadline deadline) override;
  std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) override {
    return current().renew(renewal, deadline);
  }
  std::optional<Loss> check(Deadline deadline) override { return current().check(deadline); }
  Release release(Deadline deadline) override;
  [[nodiscard]] std::vector<Grant> grants() const override;
  Events wakeups() override { return current().wakeups(); }
  [[nodiscard]] bool may_be_granted() const override { return fresh_->may_be_granted(); }
  void throw_if_removed_by_id() const override { fresh_->throw_if_removed_by_id(); }

private:
  [[nodiscard]] Lock& current() const { return found_ ? *found_ : *fresh_; }
  void move_end(const FoundHold& reservation, const Attempt& attempt, Deadline deadline);

  std::unique_ptr<Lock> fresh_;
  Adopt adopt_;
  LockRequest request_;
  /// The owner's reservation, once its end has been moved.
  std::unique_ptr<Lock> found_;
  /// What moving the end gave, until `take` has passed that on.
  std::optional<Held> moved_;
};

}  // namespace holdfast
