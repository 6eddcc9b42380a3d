#pragma once

#include "chaos/history.h"
#include "os/process_table.h"
#include "support/lock_client.h"

namespace holdfast::testing {

SeenTime seen_now();

/// Time for a lease to run out, and for another caller to take over.
inline constexpr SeenTime past_the_lease = short_lease + 2500ms;
/// Some descendants ignore TERM, so each stop takes all of the grace.
inline constexpr const char* short_grace = "500ms";

struct WorkPlan {
  /// This is about the command. Some of its descendants always do.
  bool ignores_term = false;
  /// Its descendants go on after its clean end, so Holdfast has to stop them.
  bool leaves_descendants = false;
  /// 0 for work that updates no counter.
  int counter_port = 0;
};

/// One run of the script `work`, and the trace that its processes leave. They all end when this is destroyed.
class TracedWork {
public:
  explicit TracedWork(const WorkPlan& plan) : plan_(plan) {}

  Words command() const;
  /// Lets the command end cleanly.
  void finish() const;

  bool has_started() const { return files_.has("grant"); }
  /// The command and all of its descendants have reported, and the command has not been told to finish.
  bool is_in_full_swing() const;
  bool has_ended_cleanly() const { return files_.has("ended"); }
  bool has_live_process() const;

  /// Each of these gives nothing unless that process is there.
  std::optional<ProcessEntry> command_process() const;
  std::optional<ProcessEntry> guard() const;
  /// The guard's child of the same name, which only receives signals.
  std::optional<ProcessEntry> witness() const;

  /// It lasts until the last sign of life of any of the processes.
  std::optional<SeenHold> hold(int caller) const;

private:
  WorkPlan plan_;
  ScratchDir files_;
};

/// Sends KILL to that process alone, and says whether it was there to receive it.
bool kill_alone(const std::optional<ProcessEntry>& process);

}  // namespace holdfast::testing
