// The runner hides a value that a script names in `::add-mask::`, but only in the log of that one job.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace holdfast {

/// Single lines, none of them empty: the runner also hides each line of a value by itself.
using Masks = std::set<std::string>;

/// Follows one of a script's streams.
class MaskFinder {
public:
  void scan(std::string_view bytes);

  /// At the end of the stream.
  Masks finish();

private:
  void end_line();

  std::string line_;
  Masks masks_;
};

/// With `***` as the value of each `add-mask` command.
std::string blank_mask_commands(std::string_view text);

/// What is left when the `add-mask` commands are cut out.
std::string without_mask_commands(std::string_view text);

/// With `***` wherever one of `masks` stood.
std::string apply_masks(std::string_view text, const Masks& masks);

}  // namespace holdfast
