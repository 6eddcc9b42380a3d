#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

#include "os/connection.h"

namespace holdfast {

/// A process that stands in the command's process group and does nothing but get signals.
///
/// The command shares its caller's group, so Ctrl-C and `kill %1` reach it by themselves, and Holdfast must
/// not pass those on. Nothing in a signal says whether it was sent to a process or to its group. But nobody
/// sends one to the witness alone, so what it has had too, the command has had.
class Witness {
public:
  /// Forks, so the caller must have no other thread. The witness keeps only the descriptors `kept` open, and
  /// calls `last_act` if its parent dies.
  explicit Witness(std::vector<int> kept = {}, const std::function<void()>& last_act = [] {});
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness();

  [[nodiscard]] pid_t id() const { return id_; }

  /// Whether it has had `signal` since it was last asked. It waits a moment for one that is on its way.
  /// False if it has not answered by the deadline.
  bool has_had(int signal, Instant deadline);

  /// For when its parent has reaped it.
  void note_end() { id_ = 0; }

private:
  pid_t id_ = 0;
  std::optional<Connection> connection_;
  int questions_ = 0;
};

}  // namespace holdfast
