#pragma once

#include <functional>
#include <map>

#include "base/runtime.h"
#include "lock/protocol.h"

namespace holdfast {

/// A classic half in which each borrower leaves something of its own, so that a release has to look for that.
class ListedHalf : public Lock {
public:
  /// Does the reading that a release would start with, so that it can overlap the entry's release.
  virtual void look_before_release(Deadline deadline) = 0;

  /// As `release`, for a caller that knows that no borrower has renewed since `look_before_release` began.
  virtual Release release_as_seen(Deadline deadline) = 0;
};

/// Calls `round`, which reads the classic lock `name` and then changes it, until it gives true. If a few
/// rounds do not settle it, that is an error worth another attempt.
void repeat_until_settled(const std::string& name, const std::function<bool()>& round);

/// A store's traditional lock, wire-compatible with the tool that Holdfast replaces there. A store supplies
/// the single attempts in the second half of this class, which `BothProtocol` also builds on. One task may
/// use it while another uses the same store's records.
class ClassicProtocol : public Protocol {
public:
  explicit ClassicProtocol(const Runtime& runtime) : runtime_(runtime) {}

  void refuse(const std::string& store, const std::vector<std::string>& names,
              const LockRequest& request) const final;
  std::unique_ptr<Lock> new_lock(const std::string& name, const std::string& id,
                                 const LockRequest& request) final;
  std::unique_ptr<Lock> adopt(const Key& key, const std::optional<std::string>& borrower) final;
  Release release(const FoundHold& hold, const Eviction& order, bool at_once) final;
  std::vector<Party> evict(const std::string& name, const std::vector<Party>& holders, const Eviction& order,
                           bool at_once) final;
  LockStatus inspect(const std::string& name) final;
  Survey survey(Listing& listing, const Connect& connect) final;

  /// As `refuse`, for a hold that also has an entry in the record.
  void refuse_as_half(const std::string& store, const std::vector<std::string>& names,
                      const LockRequest& request) const;

  /// The refusal of something that only a record can keep. `feature` follows "cannot".
  [[nodiscard]] Error lacks_record(const std::string& store, std::string_view feature) const;

  struct Abilities {
    /// A hold can outlive the process that took it, so `acquire` and keys work.
    bool outlives_process = false;
    bool shared = false;
    /// Under `both`, several holders of the record can have a classic half at once.
    bool admits_fellows = false;
    bool advisory_key = false;
    /// Under `both`, no request is refused. One that this lock cannot hold has only the record.
    bool may_be_left_out = false;
    /// `look_at_all` works.
    bool can_list = true;
  };

  /// Reads the record and gives its holders' ids. The classic lock does not yield to these.
  using Fellows = std::function<std::vector<std::string>(Deadline)>;

  /// The ids of each record's holders, by the record's name.
  using HolderIds = std::map<std::string, std::vector<std::string>>;

  [[nodiscard]] virtual Abilities abilities() const = 0;

  /// False if the hold will have no classic half. Its lock then only waits until the classic lock is free.
  [[nodiscard]] virtual bool can_hold(const LockRequest& /*request*/) const { return true; }

  /// Refuses names that differ and yet are one lock here, since their caller would wait for itself.
  virtual void refuse_clashing(const std::vector<std::string>& /*names*/) const {}

  /// Refuses a name that this lock cannot carry. `fellows` is empty unless the protocol is `both`.
  virtual std::unique_ptr<Lock> new_classic_lock(const std::string& name, const std::string& id,
                                                 const LockRequest& request, Fellows fellows) = 0;

  /// Under `both`, this is called after each look at which the caller has to wait for the record. It may
  /// lengthen the pause, refuse a request that could not be granted when its turn comes, or get `half` ready
  /// for that turn. `half` is what `new_classic_lock` gave.
  virtual void while_queued(Lock& /*half*/, const LockRequest& /*request*/, Busy& /*busy*/,
                            Deadline /*deadline*/) {}

  /// Under `both`, this is called while the entry's grant is being written. A half that ends with its
  /// caller's connection may be tried then, once, and is released if the write fails.
  virtual std::optional<Held> try_beside_grant(Lock& /*half*/, Duration /*ttl*/, Deadline /*deadline*/) {
    return std::nullopt;
  }

  /// The hold that `key` stands for.
  virtual std::unique_ptr<Lock> lock_of(const Key& key) = 0;

  /// The classic half of a hold that the record has let go, to release.
  virtual std::unique_ptr<Lock> half_of(const Key& key) { return lock_of(key); }

  /// `ids` are the record's holders. An advisory lock cannot always say whose it is, so a party that is the
  /// classic half of one of them is given that holder's id.
  virtual LockStatus look_at(const std::string& name, const std::vector<std::string>& ids,
                             Deadline deadline) = 0;

  /// The same for all locks that are in use. It makes its requests through `listing`.
  virtual std::vector<LockStatus> look_at_all(const HolderIds& recorded, Listing& listing) = 0;

  /// Frees at once the hold of one of the holders that `look_at` gave.
  virtual void remove(const std::string& name, const Party& holder, Deadline deadline) = 0;

protected:
  [[nodiscard]] const Runtime& runtime() const { return runtime_; }

private:
  void refuse_features(const std::string& store, const LockRequest& request, bool has_fellows) const;

  Runtime runtime_;
};

}  // namespace holdfast
