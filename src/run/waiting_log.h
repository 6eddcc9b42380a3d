#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/runtime.h"
#include "lock/lock.h"

namespace holdfast {

/// "held by X since ...", with a line for each of the first few holders if there are several.
std::string describe_holders(const LockStatus& status);

/// Tells a person how a wait goes: when something changes, and about once a minute.
class WaitingLog {
public:
  WaitingLog(const Runtime& runtime, std::function<void(const std::string&)> draw_live_line);
  WaitingLog(const WaitingLog&) = delete;
  WaitingLog& operator=(const WaitingLog&) = delete;
  ~WaitingLog();

  void note(const Busy& busy);

  [[nodiscard]] Duration waited() const { return runtime_.clock.now() - started_; }
  [[nodiscard]] const std::vector<Identity>& waited_for() const { return waited_for_; }

private:
  Runtime runtime_;
  std::function<void(const std::string&)> draw_live_line_;
  Instant started_;
  std::optional<Instant> last_printed_;
  std::string last_state_;
  std::set<std::string> seen_ids_;
  std::vector<Identity> waited_for_;
};

}  // namespace holdfast
