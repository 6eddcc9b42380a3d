#pragma once

#include "github/masks.h"
#include "run/guarded_run.h"

namespace holdfast {

struct RecordedRun {
  RunResult run;
  /// A signal or one of `abandon` came, so even exit code 0 may not mean that the work is done.
  bool interrupted = false;
  /// Empty if `output_bytes` is over the limit.
  std::string output;
  std::uint64_t output_bytes = 0;
  /// The end of its stderr.
  std::string errors;
  Masks masks;
  /// Its last line on stdout has no line feed.
  bool left_line_open = false;
};

/// `run_while_held`, with the command's stdout and stderr both passed on as they come and recorded.
RecordedRun run_and_record(Hold& hold, Command command, EndSignals& signals, const Events& abandon,
                           const Runtime& runtime);

}  // namespace holdfast
