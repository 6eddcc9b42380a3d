// A process like the one that GitHub's runner has for each job. It is the parent of the job's steps, which
// share its session and its group.
#pragma once

#include <sys/types.h>

#include <optional>

#include "support/descriptor.h"
#include "support/launch.h"
#include "support/scratch_dir.h"

namespace holdfast::testing {

class Worker {
public:
  Worker();
  /// Kills it and its group.
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  pid_t pid() const { return pid_; }

  /// The child's streams are the files in, out and err of `files`.
  pid_t start(const Launch& launch, const ScratchDir& files);
  /// Nothing while it runs. It is given once.
  std::optional<int> exit_code_of(pid_t child);

private:
  int ask(const std::string& request);

  OpenFd socket_;
  pid_t pid_ = 0;
};

}  // namespace holdfast::testing
