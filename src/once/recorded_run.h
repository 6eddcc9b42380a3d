#pragma once

#include "github/masks.h"
#include "run/guarded_run.h"

namespace holdfast {

struct RecordedRun {
  Exit exit;
  /// An interrupt came or the work was abandoned, so even exit code 0 may not mean that the work is done.
  bool interrupted = false;
  /// The command's stdout. It is empty if `output_bytes` is over the limit.
  std::string output;
  std::uint64_t output_bytes = 0;
  /// The last 128 KiB or more of the command's stderr.
  std::string errors;
  Masks masks;
  /// Its last line on stdout has no line feed.
  bool left_line_open = false;
};

/// Runs the work, under `hold` if there is one, with its stdout and stderr both printed and recorded.
RecordedRun run_and_record(std::optional<Hold>& hold, Work work, Interrupts& interrupts,
                           const Runtime& runtime);

}  // namespace holdfast
