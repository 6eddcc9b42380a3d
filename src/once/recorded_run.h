#pragma once

#include "github/masks.h"
#include "run/guarded_run.h"

namespace holdfast {

struct RecordedRun {
  Exit exit;
  /// An interrupt came or the work was abandoned, so even exit code 0 may not mean that the work is done.
  bool interrupted = false;
  /// The command's stdout. If that could not be kept, it is empty, and `omission` is a sentence that says
  /// why.
  Source output;
  std::string omission;
  /// The last 128 KiB or more of the command's stderr.
  std::string errors;
  Masks masks;
  /// Its last line on stdout has no line feed.
  bool left_line_open = false;
};

/// Runs the work, under `hold` if there is one, with its stdout and stderr both printed and recorded.
/// `capacity` is that of the store.
RecordedRun run_and_record(std::optional<Hold>& hold, Work work, std::size_t capacity, Interrupts& interrupts,
                           const Runtime& runtime);

}  // namespace holdfast
