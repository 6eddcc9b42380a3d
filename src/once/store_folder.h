#pragma once

#include <filesystem>
#include <optional>
#include <set>

namespace holdfast {

/// Where a folder store is on this machine. Shared files must stay out of it: a replay would put old records
/// in place of live ones, and so let a second holder in.
class StoreFolder {
public:
  /// For a store that is not a folder.
  StoreFolder() = default;
  StoreFolder(const std::filesystem::path& folder, const std::filesystem::path& working_directory);

  /// Whether a path that leads through no link is the folder, or lies in it.
  [[nodiscard]] bool holds(const std::filesystem::path& real_path) const;

  /// Whether writing to `path` would change the folder, or a link by which it is reached.
  [[nodiscard]] bool is_changed_by_writing(const std::filesystem::path& path) const;

private:
  void note_links(const std::filesystem::path& path);

  std::optional<std::filesystem::path> real_folder_;
  std::set<std::filesystem::path> links_;
};

}  // namespace holdfast
