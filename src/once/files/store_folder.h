#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace holdfast {

/// Where a folder store is on this machine. Shared files must stay out of it: a replay would put old records
/// in place of live ones, and so let a second holder in.
class StoreFolder {
public:
  /// For a store that is not a folder.
  StoreFolder() = default;
  StoreFolder(const std::filesystem::path& folder, const std::filesystem::path& working_directory);

  // These two take a full path whose folders are not links.

  /// Whether it is the folder, or lies in it.
  [[nodiscard]] bool holds(std::string_view real_path) const;

  /// Whether writing there would change the folder, or a link by which it is reached.
  [[nodiscard]] bool is_changed_by_writing(std::string_view real_path) const;

private:
  void note_links(const std::filesystem::path& path);

  std::optional<std::string> real_folder_;
  std::set<std::string> links_;
};

}  // namespace holdfast
