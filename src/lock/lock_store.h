#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/runtime.h"
#include "lock/backend.h"
#include "lock/hold.h"

namespace holdfast {

/// Everything that can be done to the locks of one store, whichever protocol keeps them.
class LockStore {
public:
  LockStore(Backend backend, const Runtime& runtime);

  [[nodiscard]] const Backend& backend() const { return backend_; }
  [[nodiscard]] const Runtime& runtime() const { return runtime_; }

  /// A claim on all of `names`, for `wait_for`. It sends nothing, and refuses what the store cannot honour.
  /// Under `both`, a claim with an advisory key is on the name `advisory-key=NUMBER`.
  std::unique_ptr<Lock> new_lock(const std::vector<std::string>& names, const LockRequest& request);

  /// `term`, or if that is empty the lease that suits this store's credentials.
  [[nodiscard]] Term with_default_lease(const Term& term) const;

  /// Gives up the hold, or the place in the queue, that `key` stands for.
  ReleaseOutcome release(const Key& key);

  /// Moves the end of a hold that nobody watches to `expires` from now.
  std::optional<Loss> move_end(const Key& key, Duration expires);

  /// Checks that `keys` are still held, and moves each end to now plus its first `expires`, never earlier.
  /// `Hold::keep` goes on doing that.
  std::variant<Hold, Loss> adopt(const std::vector<Key>& keys, const Borrower& borrower);

private:
  using Parts = std::vector<std::unique_ptr<Lock>>;
  enum class Purpose { renewing, releasing };

  void add_new_parts(Parts& parts, const std::string& name, const LockRequest& request);
  void add_adopted_parts(Parts& parts, const Key& key, Purpose purpose,
                         const std::optional<Borrower>& borrower);
  std::unique_ptr<Lock> lock_of(const std::vector<Key>& keys, Purpose purpose,
                                const std::optional<Borrower>& borrower = {});

  Backend backend_;
  Runtime runtime_;
};

}  // namespace holdfast
