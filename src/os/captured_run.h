#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/event.h"
#include "base/time.h"

namespace holdfast {

struct CapturedRun {
  /// 128 + the signal, if one ended it. Nothing if it was killed.
  std::optional<int> exit_code;
  /// The first 64 KiB or so of each.
  std::string output;
  std::string errors;
};

/// Runs a short-lived program with no terminal, in a process group of its own. That is killed at `deadline`,
/// or once one of `cancel` is set. The first argument is looked up on PATH, and `input` has at most 4 KiB.
/// Nothing if it could not be started, with `errno` set.
std::optional<CapturedRun> run_captured(const std::vector<std::string>& arguments, Instant deadline,
                                        const Events& cancel = {}, std::string_view input = {});

}  // namespace holdfast
