// The runner hides a value that a script names in `::add-mask::`, but only in the log of that one job.
#pragma once

#include <deque>
#include <set>
#include <string>
#include <string_view>

#include "base/text_set.h"
#include "github/workflow_commands.h"

namespace holdfast {

/// Single lines, none of them empty: the runner also hides each line of a value by itself.
using Masks = std::set<std::string>;

/// Follows one of a script's streams.
class MaskFinder {
public:
  MaskFinder();
  MaskFinder(const MaskFinder&) = delete;
  MaskFinder& operator=(const MaskFinder&) = delete;

  void scan(std::string_view bytes) { commands_.add(bytes); }

  /// At the end of the stream.
  Masks finish();

private:
  Masks masks_;
  CommandFilter commands_;
};

/// Copies `text`, with `***` as the value of each `add-mask` command.
void blank_mask_commands(const Source& text, const Sink& sink);
std::string blank_mask_commands(std::string text);

/// Copies what is left when the `add-mask` commands are cut out.
void cut_out_mask_commands(const Source& text, const Sink& sink);

/// Puts `***` wherever one of the masks stands in a stream, in one pass.
class Masker {
public:
  explicit Masker(const Masks& masks) : masks_({masks.begin(), masks.end()}) {}

  /// Returns as much as is certain so far.
  std::string add(std::string_view bytes);
  std::string finish() { return take_up_to(start_ + waiting_.size()); }

private:
  struct Hidden {
    std::uint64_t start, end;
  };

  std::string take_up_to(std::uint64_t end);

  TextSet masks_;
  TextSet::State state_ = 0;
  /// The bytes that have not been returned, and where in the stream they start.
  std::string waiting_;
  std::uint64_t start_ = 0;
  /// In order. Masks that overlap or touch are hidden as one.
  std::deque<Hidden> hidden_;
  bool last_was_hidden_ = false;
};

std::string apply_masks(std::string_view text, const Masks& masks);

}  // namespace holdfast
