#include "once/store_folder.h"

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

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

}  // namespace

StoreFolder::StoreFolder(const fs::path& folder, const fs::path& working_directory) {
  note_links(folder);
  // Leaving out a folder that the work is done in would leave nothing. Its records are known by their names.
  if (!lies_in(resolved(working_directory), resolved(folder))) real_folder_ = resolved(folder);
}

void StoreFolder::note_links(const fs::path& path) {
  for (fs::path part = path; part.has_relative_path(); part = part.parent_path()) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(part, not_a_link);
    if (not_a_link) continue;
    const auto [link, is_new] = links_.insert(with_real_parent(part));
    if (is_new) note_links(link->parent_path() / target);
  }
}

bool StoreFolder::holds(const fs::path& real_path) const {
  return real_folder_ && lies_in(real_path, *real_folder_);
}

bool StoreFolder::is_changed_by_writing(const fs::path& path) const {
  if (!real_folder_ && links_.empty()) return false;
  const fs::path place = with_real_parent(path);
  return holds(place) || links_.contains(place);
}

}  // namespace holdfast
