#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/runtime.h"
#include "lock/lock.h"

namespace holdfast {

/// Several locks as one. They are taken in the order given, which must be the same for every caller, or two
/// could each wait for the other.
class AllOf final : public Lock {
public:
  /// `names` gives the order of `grants`.
  AllOf(std::vector<std::unique_ptr<Lock>> locks, std::vector<std::string> names, const Runtime& runtime);

  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override;
  std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) override;
  std::optional<Loss> check(Deadline deadline) override;
  Release release(Deadline deadline) override;
  std::optional<Loss> hand_back(Duration term, Deadline deadline) override;
  [[nodiscard]] std::vector<Grant> grants() const override;
  Events wakeups() override;
  [[nodiscard]] bool was_released_by_own_work() const override;

  /// Releases the first part ahead of the others, which `release` then sees to.
  Release release_first(Deadline deadline);

private:
  struct Part {
    std::unique_ptr<Lock> lock;
    /// What its last grant or renewal asked for, and what that gave.
    Duration ttl{};
    Held held{never};
    std::optional<Loss> loss;
    bool was_reported = false;
    std::optional<Release> released;
    /// How often its release has failed although there was time for it.
    int failed_releases = 0;
  };

  std::optional<Loss> renew_part(Part& part, const Renewal& renewal, Deadline deadline);
  bool renew_taken(Duration ttl, Instant granted_before, Deadline deadline);
  void release_from(std::size_t first, Deadline deadline);
  std::vector<Part*> woken_first();
  [[nodiscard]] std::optional<Loss> worst_loss() const;
  [[nodiscard]] Held earliest_end() const;
  [[nodiscard]] Busy start_again() const;

  std::vector<Part> parts_;
  std::vector<std::string> names_;
  Runtime runtime_;
  /// How many parts, from the first, are held.
  std::size_t taken_ = 0;
  /// The part after those was lost, so it and all later ones have to be given back before going on.
  bool unwinding_ = false;
  bool waiting_ = false;
};

}  // namespace holdfast
