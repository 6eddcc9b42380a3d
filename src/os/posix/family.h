// Keeping hold of all that a command starts. Linux has the kernel do that, and macOS has to search.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "os/posix/guard_messages.h"
#include "os/process_table.h"

namespace holdfast {

using ProcessTest = std::function<bool(const ProcessEntry&)>;

/// What a message calls a process that is known to run, but cannot be found.
inline constexpr const char* unseen_process = "a process that Holdfast cannot see";

/// Such a process may only be starting or ending, so the search for it lasts this long.
inline constexpr Duration unseen_member_timeout = 1s;

/// The guard's descendants, as the guard sees them.
class Family {
public:
  /// It must be called before the command is forked.
  static std::unique_ptr<Family> found(const GuardPlan& plan);

  virtual ~Family() = default;

  /// The command has been forked, and has not been let go yet.
  virtual void note_command(pid_t id) = 0;

  /// Does what is due so that no descendant is lost from sight. Returns when it has to be called again.
  virtual Instant keep_track() = 0;

  /// The guard's children, and the descendants that have lost their parents. Every other descendant is under
  /// one of these. A child that has ended and is not reaped may be among them.
  virtual std::vector<ProcessEntry> heads() = 0;

  /// Whether some descendant still runs that is under none of the latest `heads`.
  virtual bool has_unseen_member() = 0;

  /// Kills `heads`, and all under them but those that `is_spared`. Any that it misses are among the next
  /// `heads`.
  virtual void kill(const std::vector<ProcessEntry>& heads, const ProcessTest& is_spared) = 0;

  /// The witness keeps these descriptors open, and calls `outlive_guard` if the guard is killed.
  [[nodiscard]] virtual std::vector<int> descriptors() const = 0;
  virtual void outlive_guard() = 0;
};

/// For the forked command: has the kernel kill it when the guard ends, if the kernel can.
void die_with_parent();

/// While it lives, Holdfast is ready to take the place of a guard that is killed.
class Understudy {
public:
  static std::unique_ptr<Understudy> create();

  virtual ~Understudy() = default;

  /// Adds what the guard's `Family` needs to its plan, and to the handles that it is to be given.
  virtual void prepare(GuardPlan& plan, std::vector<WaitHandle>& kept_open) = 0;

  virtual void note_guard(pid_t id) = 0;

  /// Kills all that the guard has left, and gives what could not be killed.
  [[nodiscard]] virtual std::vector<std::string> kill_orphans() = 0;
};

}  // namespace holdfast
