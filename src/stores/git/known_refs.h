// A host may answer a read from a replica that lacks the latest pushes. Such a read cannot grant a lock,
// since the push that rests on it fails. But it could make a holder think that its lock is lost, or already
// released.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/time.h"
#include "stores/git/objects.h"

namespace holdfast::git {

/// One version of a ref. That of a ref which does not exist is empty and zero.
struct RefState {
  ObjectId id;
  std::int64_t serial = 0;
};

struct KnownRef {
  RefState newest;
  /// The server has refused a push that expected this id.
  std::optional<ObjectId> outdated;
  /// Since when reads have looked outdated, or have lacked a ref that a caller expects.
  std::optional<Instant> doubted_since;

  /// Whether a read that began after this was known has gone back in time.
  [[nodiscard]] bool is_ahead_of(const RefState& read) const {
    return read.serial < newest.serial || read.id == outdated;
  }
};

/// What this process has seen of each ref, over all its connections. Any task may call it.
class KnownRefs {
public:
  /// A ref can also go back for good, by a mirror push or a delete. A read that has looked outdated for this
  /// long may be showing that.
  static constexpr Duration longest_lag = 10s;

  [[nodiscard]] KnownRef recall(const std::string& ref) const;

  /// For a read that did not lag, or a push that was applied.
  void note_seen(const std::string& ref, const RefState& state);
  /// For a push that expected `id` and was refused. The wait for `longest_lag` starts again.
  void note_outdated(const std::string& ref, const ObjectId& id);
  /// For a ref that has been deleted, or no longer has a record.
  void start_over(const std::string& ref);

  /// Sets `doubted_since` unless it is set, and gives whether `longest_lag` has passed since then.
  bool has_long_doubted(const std::string& ref, Instant now);

private:
  mutable std::mutex mutex_;
  std::map<std::string, KnownRef> refs_;
};

}  // namespace holdfast::git
