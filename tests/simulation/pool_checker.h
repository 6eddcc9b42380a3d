#pragma once

#include "lock/orders.h"
#include "simulation/deploy_checker.h"

namespace holdfast::testing {

std::size_t count_free_slots(const Record& record);

/// Checks the promises about pools, counts, removed callers and history at each step. It goes by what the
/// clients asked for and what the operators were told, and uses none of the product's rules.
class PoolChecker {
public:
  PoolChecker(const Scheduler& scheduler, DeployChecker::Report report)
      : scheduler_(scheduler), report_(std::move(report)) {}

  void arriving(const std::vector<Key>& keys, const LockRequest& request);
  void record_changed(const Record& before, const Record& after);

  /// An operator is about to give the order, and has been told that it was carried out.
  void ordering(const std::string& name, const PoolOrder& order);
  void ordered(const std::string& name, const PoolOrder& order);

  /// The same for `unlock --id`.
  void removing(const std::string& id) { callers_[id].may_be_refused_or_removed = true; }
  void removed(const std::string& id) { callers_[id].is_removed = true; }

  /// The client has all its names, and is about to work or to give out its key.
  void acquired(const std::vector<Grant>& grants);

  /// Whether it was removed, or has asked for what its lock did not have at some time since it arrived.
  [[nodiscard]] bool may_be_refused_or_removed(const std::string& id) {
    return callers_[id].may_be_refused_or_removed;
  }

private:
  struct Caller {
    std::string name;
    LockRequest request;
    bool may_be_refused_or_removed = false;
    bool is_removed = false;
    Duration granted_at{};
  };

  void note_whether_it_fits(Caller& caller);
  void check_grant(const Record& before, const Record& after, const Holder& holder);
  void check_history(const Record& before, const Record& after);

  const Scheduler& scheduler_;
  DeployChecker::Report report_;
  std::map<std::string, Caller> callers_;
  std::map<std::string, Slots> slots_;
  /// By name and entry, since when each is known to be out of its pool.
  std::map<std::pair<std::string, std::string>, Duration> removed_entries_;
};

}  // namespace holdfast::testing
