#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace holdfast {

/// One line of `path`, which is matched a name at a time on the way down a tree. `*`, `?` and `[]` work
/// within a name, `**` stands for any number of folders, a final slash asks for a folder, and a first `!`
/// excludes. Only a pattern that spells out .git leads into one, because a checkout keeps its job's token
/// there.
class PathPattern {
public:
  /// Bit N is set if the names so far can stand for the first N parts.
  using Stage = std::uint64_t;

  static constexpr std::size_t most_parts = 63;

  /// `text` is relative, and has no `..`. Throws a usage error if it has too many parts.
  explicit PathPattern(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool excludes() const { return text_.starts_with('!'); }
  [[nodiscard]] bool is_literal() const { return is_literal_; }
  [[nodiscard]] bool searches_any_depth() const;

  /// For a pattern that is also the name of a file, such as [id].js.
  void take_literally() { is_literal_ = true; }

  [[nodiscard]] Stage start() const { return with_empty_matches(1); }

  /// A search by `**` does not go through a link, since it might never end.
  [[nodiscard]] Stage after(Stage stage, const std::string& given_name, bool is_link) const;

  [[nodiscard]] bool is_match(Stage stage, bool is_folder) const;
  [[nodiscard]] bool may_match_below(Stage stage) const;

  /// The parts that the next name could stand for.
  [[nodiscard]] std::vector<std::string> next_parts(Stage stage) const;

  /// Whether it takes in all that `other` does, as far as the two texts show.
  [[nodiscard]] bool covers(const PathPattern& other) const;

  /// Whether it may match something that `other` takes in.
  [[nodiscard]] bool may_overlap(const PathPattern& other, bool other_is_folder) const;

private:
  [[nodiscard]] Stage with_empty_matches(Stage stage) const;
  [[nodiscard]] bool is_any_depth(std::size_t part) const { return !is_literal_ && parts_[part] == "**"; }

  std::string text_;
  std::vector<std::string> parts_;
  bool is_literal_;
  bool is_for_folders_;
};

bool has_wildcard(std::string_view text);

}  // namespace holdfast
