#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/runtime.h"
#include "lock/lock.h"

namespace holdfast {

/// Several names as one lock. They are taken in the order given, which must be the same for every caller, or
/// two could each wait for the other. All other requests overlap, and keep their progress across errors.
class AllOf final : public Lock {
public:
  /// The locks use `connections` connections, as `connection_of` deals them out. `names` gives the order of
  /// `grants`.
  AllOf(std::vector<std::unique_ptr<Lock>> locks, std::size_t connections, std::vector<std::string> names,
        const Runtime& runtime);

  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override;
  std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) override;
  std::optional<Loss> check(Deadline deadline) override;
  Release release(Deadline deadline) override;
  std::optional<Loss> hand_back(Duration term, Deadline deadline) override;
  [[nodiscard]] std::vector<Grant> grants() const override;
  Events wakeups() override;
  [[nodiscard]] bool may_be_granted() const override;
  void throw_if_removed_by_id() const override;
  [[nodiscard]] bool was_released_by_own_work() const override;

private:
  struct Part {
    std::unique_ptr<Lock> lock;
    /// What its last grant or renewal asked for, and what that gave.
    Duration ttl{};
    Held held{never};
    std::optional<Loss> loss;
    bool was_reported = false;
    std::optional<Release> released;
    /// How many calls for it have failed in a row.
    int failures = 0;
    bool is_complete = false;
  };
  using Choice = std::function<bool(const Part&)>;
  using Work = std::function<void(Part&)>;

  /// Does `work` for the parts from `first` to before `end` that are `chosen`, most urgent first.
  void for_parts(std::size_t first, std::size_t end, const Choice& chosen, Deadline deadline,
                 const Work& work);
  /// Sets the `loss` of each chosen part to what `ask` gives, until one has a loss that `is_news`.
  void ask_parts(const Choice& chosen, Deadline deadline,
                 const std::function<std::optional<Loss>(Part&)>& ask, const Choice& is_news);

  std::optional<Busy> take_next(const Attempt& attempt, Deadline deadline);
  std::variant<Held, Busy> wait_out_freeze(std::size_t frozen, const Attempt& attempt, Deadline deadline);
  std::optional<Busy> frozen_elsewhere(Instant give_up, Deadline deadline);
  bool complete_all(Deadline deadline);
  bool unwind_from_loss();
  void rest_later_names();
  void look_at_next_names(Deadline deadline);
  bool renew_between_names(const Renewal& interim, Deadline deadline);
  bool renew_taken(const Renewal& renewal, const Choice& chosen, Deadline deadline);
  std::optional<Loss> renew_part(Part& part, const Renewal& renewal, Deadline deadline);
  void release_between(std::size_t first, std::size_t end, Deadline deadline);
  [[nodiscard]] std::optional<Loss> worst_loss() const;
  [[nodiscard]] Held earliest_end() const;
  [[nodiscard]] Busy undecided() const;

  std::vector<Part> parts_;
  std::size_t connections_;
  std::vector<std::string> names_;
  Runtime runtime_;
  /// How many parts, from the first, are held, and how many have been looked at for the next grants.
  std::size_t taken_ = 0;
  std::size_t looked_at_ = 0;
  std::size_t most_taken_ = 0;
  /// Until then, the names that are held are renewed only if they are about to run out.
  Instant grants_go_first_until_;
  /// The part after those that are held was lost, so it and all later ones have to be given back.
  bool unwinding_ = false;
  bool lost_part_ran_out_ = false;
  /// A later name that is frozen. Until that ends, the caller only waits in its queue, and holds no other.
  std::optional<std::size_t> frozen_;
  Instant last_grant_at_;
  bool waiting_ = false;
  /// The last renewal did not reach every part.
  bool renewal_is_unfinished_ = false;
};

}  // namespace holdfast
