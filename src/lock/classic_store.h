#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lock/claim.h"
#include "lock/lock.h"

namespace holdfast {

/// A store's traditional lock, wire-compatible with the tool that Holdfast replaces there.
class ClassicStore {
public:
  struct Abilities {
    /// A hold can outlive the process that took it, so `acquire` and keys work.
    bool outlives_process = false;
    bool shared = false;
    /// Under `both`, several holders of the record can have a classic half at once.
    bool admits_fellows = false;
    bool advisory_key = false;
  };

  /// Reads the record and gives its holders' ids. The lock does not yield to these.
  using Fellows = std::function<std::vector<std::string>(Deadline)>;

  virtual ~ClassicStore() = default;

  [[nodiscard]] virtual Abilities abilities() const = 0;

  /// Refuses names that differ and yet are one lock here, since their claim would wait for itself.
  virtual void refuse_clashing(const std::vector<std::string>& /*names*/) const {}

  /// Sends nothing, but refuses a name that this lock cannot carry. `fellows` is empty unless the protocol
  /// is `both`. The lock must not outlive the store.
  virtual std::unique_ptr<Lock> new_lock(const std::string& name, const std::string& id, const Claim& claim,
                                         Fellows fellows) = 0;

  /// The hold that `key` stands for, to check, renew or release. Its `grants` are complete after a `check`.
  virtual std::unique_ptr<Lock> adopt(const Key& key) = 0;

  virtual LockStatus inspect(const std::string& name, Deadline deadline) = 0;

  /// The locks that are in use. Each request that this takes is given `each_request`.
  virtual std::vector<LockStatus> inspect_all(Duration each_request) = 0;

  /// Frees at once the hold of one of the holders that `inspect` gave.
  virtual void evict(const std::string& name, const Party& holder, Deadline deadline) = 0;
};

}  // namespace holdfast
