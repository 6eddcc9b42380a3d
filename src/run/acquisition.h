#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "lock/wait.h"
#include "options/settings.h"

namespace holdfast {

struct Acquired {
  Hold hold;
  WallTime at;
  Duration waited;
  /// The holders that were in the way, in the order first seen.
  std::vector<Identity> waited_for;
};

struct NotAcquired {
  bool cancelled;
  /// Says who holds the lock and what to do. It has not been logged.
  std::string message;
  Duration waited;
  std::vector<Identity> waited_for;
};

struct AcquisitionHooks {
  Events cancel;
  /// Told, before anything is sent, of keys that will release whatever this acquisition may leave.
  std::function<void(const std::vector<Key>&)> on_start;
  /// If set, it is given the waiting line at each look, and an empty one at the end, to draw in place.
  std::function<void(const std::string&)> draw_live_line;
  /// If set, it says whether this job's own hold with that id will end, so that waiting for it makes sense.
  /// It is asked at each look.
  std::function<bool(const std::string&)> will_run_out;
};

/// Waits for the lock, and tells the log how that goes. A holder whose id is in HOLDFAST_HELD is this very
/// job. Unless it will run out, it would be waited for in vain, so that is an error.
std::variant<Acquired, NotAcquired> acquire(LockStore& store, const LockSettings& settings,
                                            const AcquisitionHooks& hooks);

/// What the holder is told. With several names, each value has one line for each.
struct HoldDescription {
  std::string key;
  std::string fence;
  std::string slot;
  /// HOLDFAST_HELD for whatever runs under the hold.
  std::string held_ids;
};

HoldDescription describe(const Hold& hold);

/// The names, quoted, for a message.
std::string quote_names(const std::vector<Key>& keys);

/// A whole message about a lost lock, with advice.
std::string loss_message(const std::vector<Key>& keys, const Loss& loss);

/// For after work whose own result matters more. A lock that cannot be released frees itself.
void release_or_warn(Hold& hold, Log& log);

/// Releases each key even if another fails, and logs what happened. True if any was still held.
bool release_keys(LockStore& store, const std::vector<Key>& keys);

}  // namespace holdfast
