#include "once/files/path_selection.h"

#include <algorithm>
#include <span>

namespace holdfast {

std::vector<std::string> PathSelection::texts() const {
  std::vector<std::string> texts(patterns_.size());
  std::ranges::transform(patterns_, texts.begin(), &PathPattern::text);
  return texts;
}

void PathSelection::take_literally_if(const std::function<bool(const std::string&)>& is_a_name) {
  for (PathPattern& pattern : patterns_) {
    if (!pattern.excludes() && is_a_name(pattern.text())) pattern.take_literally();
  }
}

PathSelection::Position PathSelection::top() const {
  Position position{.stages = std::vector<PathPattern::Stage>(patterns_.size())};
  std::ranges::transform(patterns_, position.stages.begin(), &PathPattern::start);
  decide(position, false);
  return position;
}

PathSelection::Position PathSelection::step(const Position& folder, const std::string& name, bool is_folder,
                                            bool is_link) const {
  Position position{.stages = folder.stages, .decider = folder.decider, .is_folder = is_folder};
  for (std::size_t index = 0; index < patterns_.size(); ++index)
    position.stages[index] = patterns_[index].after(folder.stages[index], name, is_link);
  if (name == ".git" && folder.is_selected) position.decider.reset();
  decide(position, folder.is_selected);
  return position;
}

void PathSelection::decide(Position& position, bool is_in_selected_folder) const {
  bool is_singled_out = !is_in_selected_folder;
  for (std::size_t index = 0; index < patterns_.size(); ++index) {
    if (!is_match(index, position)) continue;
    position.decider = std::max(index, position.decider.value_or(0));
    const PathPattern& pattern = patterns_[index];
    if (pattern.excludes()) continue;
    position.is_named = position.is_named || pattern.is_literal();
    is_singled_out = is_singled_out || !pattern.searches_any_depth();
  }
  position.is_selected = position.decider && !patterns_[*position.decider].excludes();
  position.is_root = position.is_selected && is_singled_out;
}

std::set<std::string> PathSelection::next_parts(const Position& folder) const {
  std::set<std::string> parts;
  for (std::size_t index = 0; index < patterns_.size(); ++index) {
    if (patterns_[index].excludes()) continue;
    for (std::string& part : patterns_[index].next_parts(folder.stages[index])) parts.insert(std::move(part));
  }
  return parts;
}

std::vector<std::string> PathSelection::names_spelt_out_in(const Position& folder) const {
  std::vector<std::string> names;
  std::ranges::remove_copy_if(next_parts(folder), std::back_inserter(names), has_wildcard);
  return names;
}

bool PathSelection::needs_listing(const Position& folder) const {
  return std::ranges::any_of(next_parts(folder), has_wildcard);
}

bool PathSelection::concerns(const Position& folder, const std::string& name) const {
  for (std::size_t index = 0; index < patterns_.size() && !folder.is_selected; ++index) {
    const PathPattern& pattern = patterns_[index];
    if (!pattern.excludes() && pattern.after(folder.stages[index], name, false) != 0) return true;
  }
  return folder.is_selected;
}

bool PathSelection::may_select_below(const Position& folder) const {
  for (std::size_t index = folder.decider.value_or(0); index < patterns_.size(); ++index) {
    if (!patterns_[index].excludes() && patterns_[index].may_match_below(folder.stages[index])) return true;
  }
  return folder.is_selected;
}

bool PathSelection::is_match(std::size_t pattern, const Position& position) const {
  return patterns_[pattern].is_match(position.stages[pattern], position.is_folder);
}

std::optional<std::string> PathSelection::first_beyond(
    const PathSelection& shared, const std::function<bool(std::size_t)>& is_folder) const {
  if (shared.patterns_.empty() || texts() == shared.texts()) return std::nullopt;
  for (std::size_t own = 0; own < patterns_.size(); ++own) {
    if (!patterns_[own].excludes() && !is_within(own, shared, is_folder(own))) return patterns_[own].text();
  }
  return std::nullopt;
}

/// One of the shared patterns must cover it, and no later exclusion may take a part away that is wanted here.
bool PathSelection::is_within(std::size_t own, const PathSelection& shared, bool is_folder) const {
  const PathPattern& wanted = patterns_[own];
  for (auto theirs = shared.patterns_.rbegin(); theirs != shared.patterns_.rend(); ++theirs) {
    if (!theirs->excludes() && theirs->covers(wanted)) return true;
    const auto excludes_it_too = [&](const PathPattern& later) {
      return later.excludes() && later.covers(*theirs);
    };
    if (theirs->excludes() && theirs->may_overlap(wanted, is_folder) &&
        std::ranges::none_of(std::span(patterns_).subspan(own), excludes_it_too))
      return false;
  }
  return false;
}

}  // namespace holdfast
