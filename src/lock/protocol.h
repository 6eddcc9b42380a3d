#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lock/lock.h"
#include "lock/request.h"

namespace holdfast {

class Listing;
struct StoreConnection;

/// How long a call of a protocol goes on trying a store that has answered before.
inline constexpr Duration operation_timeout = 30s;

/// One way to keep locks in a store: the queue in a record, a classic lock, or both at once. The calls that
/// give a `Lock` send nothing, and the lock must not outlive the protocol. The others retry by themselves.
class Protocol {
public:
  virtual ~Protocol() = default;

  /// Throws a usage error for a request that this protocol cannot honour. `store` is for the message.
  virtual void refuse(const std::string& store, const std::vector<std::string>& names,
                      const LockRequest& request) const = 0;

  /// The names under which the request is kept, which are usually those that it gave.
  [[nodiscard]] virtual std::vector<std::string> names_for(const std::vector<std::string>& names,
                                                           const LockRequest& /*request*/) const {
    return names;
  }

  virtual std::unique_ptr<Lock> new_lock(const std::string& name, const std::string& id,
                                         const LockRequest& request) = 0;

  /// A hold that another process took, to check or renew. Its `grants` are complete after a renewal.
  /// `borrower` is the caller's own id, if the caller is going to work under the hold.
  virtual std::unique_ptr<Lock> adopt(const Key& key, const std::optional<std::string>& borrower) = 0;

  /// Frees a hold by its key. Unless `at_once`, those who still work under it are only told to stop.
  virtual Release release(const FoundHold& hold, const Eviction& order, bool at_once) = 0;

  /// Frees these holders' holds, or tells them to stop as `release` does. Gives those that are stopping.
  virtual std::vector<Party> evict(const std::string& name, const std::vector<Party>& holders,
                                   const Eviction& order, bool at_once) = 0;

  /// A denied or failed read is an error, never an empty lock.
  virtual LockStatus inspect(const std::string& name) = 0;

  /// Gives one more connection to a store that has a classic lock.
  using Connect = std::function<StoreConnection()>;

  virtual Survey survey(Listing& listing, const Connect& connect) = 0;
};

}  // namespace holdfast
