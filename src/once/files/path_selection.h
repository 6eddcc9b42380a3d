#pragma once

#include <functional>
#include <optional>
#include <set>

#include "once/files/path_pattern.h"

namespace holdfast {

/// What a list of patterns selects. A match takes in all that lies below it, and the last pattern that
/// matches a name, or a folder above it, decides.
class PathSelection {
public:
  /// Where a walk down a tree has got to.
  struct Position {
    std::vector<PathPattern::Stage> stages;
    /// The index of the last pattern that matches it, or a folder above it.
    std::optional<std::size_t> decider;
    bool is_folder = true;
    bool is_selected = false;
    /// A pattern spells out its path.
    bool is_named = false;
    /// It is selected for its own sake, and not only as a part of a folder or by a search of one.
    bool is_root = false;
  };

  PathSelection() = default;
  explicit PathSelection(const std::vector<std::string>& texts) : patterns_(texts.begin(), texts.end()) {}

  [[nodiscard]] const std::vector<PathPattern>& patterns() const { return patterns_; }
  [[nodiscard]] std::vector<std::string> texts() const;

  void take_literally_if(const std::function<bool(const std::string& text)>& is_a_name);

  [[nodiscard]] Position top() const;
  [[nodiscard]] Position step(const Position& folder, const std::string& name, bool is_folder,
                              bool is_link = false) const;

  /// Whether anything of this name in `folder` could be selected, or hold something that is.
  [[nodiscard]] bool concerns(const Position& folder, const std::string& name) const;
  [[nodiscard]] bool may_select_below(const Position& folder) const;

  /// For a folder that cannot be listed: the names in it that the patterns give in full, and whether any
  /// other name could have mattered.
  [[nodiscard]] std::vector<std::string> names_spelt_out_in(const Position& folder) const;
  [[nodiscard]] bool needs_listing(const Position& folder) const;

  /// Whether the pattern with that index matches the position itself.
  [[nodiscard]] bool is_match(std::size_t pattern, const Position& position) const;

  /// The first of the patterns that may select more than the winner's paths, `shared`, did. Nothing if those
  /// are not known. `is_folder` says whether the pattern with that index has matched a folder.
  [[nodiscard]] std::optional<std::string> first_beyond(
      const PathSelection& shared, const std::function<bool(std::size_t)>& is_folder) const;

private:
  [[nodiscard]] std::set<std::string> next_parts(const Position& folder) const;
  void decide(Position& position, bool is_in_selected_folder) const;
  [[nodiscard]] bool is_within(std::size_t own, const PathSelection& shared, bool is_folder) const;

  std::vector<PathPattern> patterns_;
};

}  // namespace holdfast
