#include "once/files/path_pattern.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "os/paths.h"
#include "os/shell_pattern.h"

namespace holdfast {
namespace {

constexpr PathPattern::Stage stage_bit(std::size_t parts) { return PathPattern::Stage{1} << parts; }

}  // namespace

bool has_wildcard(std::string_view text) { return text.find_first_of("*?[\\") != text.npos; }

PathPattern::PathPattern(std::string text)
    : text_(std::move(text)),
      parts_(split(excludes() ? comparable_name(text_.substr(1)) : text_, "/")),
      is_literal_(!has_wildcard(text_)),
      is_for_folders_(text_.ends_with('/')) {
  std::erase_if(parts_, [](const std::string& part) { return part.empty() || part == "."; });
  if (parts_.size() <= most_parts) return;
  throw Error(Fault::usage, fmt::format("The path {} has over {} parts.", quote(text_), most_parts),
              "Name a folder above it, or use **.");
}

bool PathPattern::searches_any_depth() const { return !is_literal_ && std::ranges::count(parts_, "**") > 0; }

PathPattern::Stage PathPattern::with_empty_matches(Stage stage) const {
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    if ((stage & stage_bit(part)) != 0 && is_any_depth(part)) stage |= stage_bit(part + 1);
  }
  return stage;
}

PathPattern::Stage PathPattern::after(Stage stage, const std::string& given_name, bool is_link) const {
  if (!may_match_below(stage)) return 0;
  const std::string name = excludes() ? comparable_name(given_name) : given_name;
  const bool must_be_spelt_out = is_literal_ || (name == ".git" && !excludes());
  Stage next = 0;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    if ((stage & stage_bit(part)) == 0) continue;
    if (is_any_depth(part)) {
      if (!must_be_spelt_out && (!is_link || excludes())) next |= stage_bit(part);
    } else if (parts_[part] == name || (!must_be_spelt_out && matches_shell_pattern(parts_[part], name))) {
      next |= stage_bit(part + 1);
    }
  }
  return with_empty_matches(next);
}

bool PathPattern::is_match(Stage stage, bool is_folder) const {
  return (stage & stage_bit(parts_.size())) != 0 && (is_folder || !is_for_folders_);
}

bool PathPattern::may_match_below(Stage stage) const { return (stage & (stage_bit(parts_.size()) - 1)) != 0; }

std::vector<std::string> PathPattern::next_parts(Stage stage) const {
  std::vector<std::string> next;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    if ((stage & stage_bit(part)) != 0) next.push_back(parts_[part]);
  }
  return next;
}

bool PathPattern::covers(const PathPattern& other) const {
  if (parts_ == other.parts_) return other.is_for_folders_ || other.is_literal_ || !is_for_folders_;
  Stage stage = start();
  for (const std::string& part : other.parts_) {
    if (is_match(stage, true)) return true;
    // Only another ** stands for as many folders as one ** may.
    for (std::size_t times = part == "**" ? most_parts : 1; times > 0 && !is_match(stage, true); --times)
      stage = after(stage, part, false);
  }
  return is_match(stage, other.is_for_folders_ || other.is_literal_);
}

bool PathPattern::may_overlap(const PathPattern& other, bool other_is_folder) const {
  Stage stage = start();
  for (const std::string& part : other.parts_) {
    if (is_match(stage, true)) return true;
    if (has_wildcard(part)) return may_match_below(stage);
    stage = after(stage, part, false);
  }
  return is_match(stage, other_is_folder) || (other_is_folder && may_match_below(stage));
}

}  // namespace holdfast
