#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lock/lock.h"
#include "lock/request.h"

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
    /// Under `both`, no claim is refused. One that this lock cannot hold has only the record.
    bool may_be_left_out = false;
    /// `inspect_all` works.
    bool can_list = true;
  };

  /// Reads the record and gives its holders' ids. The lock does not yield to these.
  using Fellows = std::function<std::vector<std::string>(Deadline)>;

  /// The ids of each record's holders, by its name.
  using HolderIds = std::map<std::string, std::vector<std::string>>;

  virtual ~ClassicStore() = default;

  [[nodiscard]] virtual Abilities abilities() const = 0;

  /// False if the hold will have no classic half. `new_lock` then only waits until the classic lock is free.
  [[nodiscard]] virtual bool can_hold(const LockRequest& /*request*/) const { return true; }

  /// Refuses names that differ and yet are one lock here, since their claim would wait for itself.
  virtual void refuse_clashing(const std::vector<std::string>& /*names*/) const {}

  /// Sends nothing, but refuses a name that this lock cannot carry. `fellows` is empty unless the protocol
  /// is `both`. The lock must not outlive the store.
  virtual std::unique_ptr<Lock> new_lock(const std::string& name, const std::string& id,
                                         const LockRequest& request, Fellows fellows) = 0;

  /// Under `both`, called after each look at which `claim` has to wait for the record. It may lengthen the
  /// pause, or refuse a claim that could not be granted when its turn comes.
  virtual void while_queued(const LockRequest& /*request*/, Busy& /*busy*/, Deadline /*deadline*/) {}

  /// The hold that `key` stands for, to check, renew or release. Its `grants` are complete after a `check`.
  virtual std::unique_ptr<Lock> adopt(const Key& key) = 0;

  /// For a lock that cannot outlive its process: the classic half of a hold in the record, to release.
  virtual std::unique_ptr<Lock> adopt_half(const Key& key) { return adopt(key); }

  /// `ids` are the record's holders. An advisory lock cannot always say whose it is, so a party that is the
  /// classic half of one of them is given that holder's id.
  virtual LockStatus inspect(const std::string& name, const std::vector<std::string>& ids,
                             Deadline deadline) = 0;

  /// The same for all locks that are in use. Each request that this takes is given `each_request`.
  virtual std::vector<LockStatus> inspect_all(const HolderIds& recorded, Duration each_request) = 0;

  /// Frees at once the hold of one of the holders that `inspect` gave.
  virtual void evict(const std::string& name, const Party& holder, Deadline deadline) = 0;
};

}  // namespace holdfast
