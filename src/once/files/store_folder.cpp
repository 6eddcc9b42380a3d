#include "once/files/store_folder.h"

#include <algorithm>

namespace holdfast {
namespace {

namespace fs = std::filesystem;

/// With the links resolved in as much of it as exists.
fs::path resolved(const fs::path& path) {
  std::error_code failure;
  const fs::path real = fs::weakly_canonical(path, failure);
  return failure ? path : real;
}

/// Where the file or link itself is.
fs::path with_real_parent(const fs::path& path) { return resolved(path.parent_path()) / path.filename(); }

bool lies_in(std::string_view path, std::string_view folder) {
  if (folder.ends_with('/')) folder.remove_suffix(1);
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

}  // namespace

StoreFolder::StoreFolder(const fs::path& folder, const fs::path& working_directory) {
  note_links(folder);
  // Leaving out a folder that the work is done in would leave nothing. Its records are known by their names.
  if (!lies_in(resolved(working_directory).generic_string(), resolved(folder).generic_string()))
    real_folder_ = resolved(folder).generic_string();
}

void StoreFolder::note_links(const fs::path& path) {
  for (fs::path part = path; part.has_relative_path(); part = part.parent_path()) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(part, not_a_link);
    if (not_a_link) continue;
    const fs::path link = with_real_parent(part);
    if (links_.insert(link.generic_string()).second) note_links(link.parent_path() / target);
  }
}

bool StoreFolder::holds(std::string_view real_path) const {
  return real_folder_ && lies_in(real_path, *real_folder_);
}

bool StoreFolder::is_changed_by_writing(std::string_view real_path) const {
  const auto leads_there = [&](const std::string& link) { return lies_in(real_path, link); };
  return holds(real_path) || std::ranges::any_of(links_, leads_there);
}

}  // namespace holdfast
