#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "lock/lock.h"
#include "lock/queue/record.h"
#include "simulation/scheduler.h"

namespace holdfast::testing {

/// Checks the promises about freezes, sequences, priorities and owners at each step. It goes by what the
/// clients asked for, and uses none of the product's rules.
class DeployChecker {
public:
  using Report = std::function<void(const std::string& promise, const std::string& detail)>;

  DeployChecker(const Scheduler& scheduler, Report report)
      : scheduler_(scheduler), report_(std::move(report)) {}

  void arriving(const std::vector<Key>& keys, const LockRequest& request);
  void record_changed(const Record& before, const Record& after);

  /// The client has all its names, and is about to work or to give out its key.
  void acquired(const std::vector<Grant>& grants, const LockRequest& request);
  void superseded(const std::string& name, const LockRequest& request);

  [[nodiscard]] bool is_superseded(const std::string& name, const Waiter& waiter) const;
  [[nodiscard]] static bool has_taken_over(const Record& before, const Record& after);

private:
  using Group = std::pair<std::string, std::string>;

  /// One name's freeze, through all the orders that have lengthened it.
  struct Frozen {
    Duration from;
    StoreTime until;
  };

  [[nodiscard]] const Frozen* freeze_of(const std::string& name) const;
  [[nodiscard]] bool is_below_a_grant(const std::string& name, const LockRequest& request) const;
  void follow_freeze(const Record& before, const Record& after);
  void check_grant(const Record& before, const Record& after, const Holder& holder);
  void check_holders(const Record& record);
  void check_queue(const Record& before, const Record& after);
  void check_newcomer(const Record& record, std::size_t place);

  const Scheduler& scheduler_;
  Report report_;
  std::map<std::string, LockRequest> requests_;
  std::map<std::string, Frozen> freezes_;
  std::map<Group, std::int64_t> highest_granted_;
  std::map<Group, std::int64_t> highest_started_;
  /// By id, when each hold was last granted, and the key that an owner's first caller got for it.
  std::map<std::string, Duration> granted_at_;
  std::map<std::string, Key> owners_keys_;
  std::set<std::string> taken_over_;
};

}  // namespace holdfast::testing
