#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/runtime.h"
#include "lock/lock.h"

namespace holdfast {

/// Several locks as one: several names, or the two halves of `both`. They are taken in the order given, which
/// must be the same for every caller, or two could each wait for the other.
class AllOf final : public Lock {
public:
  /// Told of each look that finds a part busy. It may change the pause, or throw to end the wait.
  using OnBusy = std::function<void(Busy&, Deadline)>;

  /// `names` gives the order of `grants`.
  AllOf(std::vector<std::unique_ptr<Lock>> locks, std::vector<std::string> names, const Runtime& runtime,
        OnBusy on_busy = {});

  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override;
  std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) override;
  std::optional<Loss> check(Deadline deadline) override;
  ReleaseOutcome release(Deadline deadline) override;
  [[nodiscard]] std::vector<Grant> grants() const override;
  Events wakeups() override;
  [[nodiscard]] bool survives_lapse() const override;

private:
  struct Part {
    std::unique_ptr<Lock> lock;
    /// Of its last grant or renewal.
    Duration ttl{};
    Instant until;
    std::optional<Loss> loss;
    std::optional<ReleaseOutcome> released;
    /// How often its release has failed although there was time for it.
    int failed_releases = 0;
  };

  std::optional<Loss> renew_part(Part& part, const Renewal& renewal, Deadline deadline);
  std::optional<Loss> loss_from(const std::function<std::optional<Loss>()>& ask, Deadline deadline);
  std::optional<Loss> loss_of_connection(bool only_if_woken, Deadline deadline);
  Loss explained(std::size_t lost, const Loss& loss, Deadline deadline);
  [[nodiscard]] bool is_second_half(std::size_t index) const;
  bool renew_taken(Duration ttl, Instant granted_before, Deadline deadline);
  void release_from(std::size_t first, Deadline deadline);
  [[nodiscard]] Instant earliest_end() const;
  [[nodiscard]] Busy start_again() const;

  std::vector<Part> parts_;
  std::vector<std::string> names_;
  Runtime runtime_;
  OnBusy on_busy_;
  /// How many parts, from the first, are held.
  std::size_t taken_ = 0;
  /// The part after those was lost, so it and all later ones have to be given back before going on.
  bool unwinding_ = false;
  bool waiting_ = false;
};

}  // namespace holdfast
