#include "once/files/staging.h"

#include <fmt/core.h>

#include <cerrno>
#include <filesystem>

#include "base/text.h"
#include "os/full_disk.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr unsigned open_folder_mode = 0777;
constexpr unsigned owners_rights = 0700;

/// Each other process that unpacks the same files can get in the way of a move twice.
constexpr int most_tries_to_move = 20;

std::string staged_files_in(const WorkFolder& folder) { return folder.path() + "/files/"; }

Error in_the_way(const std::string& name, const char* what) {
  return {Fault::unusable, fmt::format("Could not unpack {}: {} is in its place.", quote(name), what),
          "Holdfast neither deletes a folder's files nor writes through a link. Remove it first."};
}

}  // namespace

std::string_view folder_of(std::string_view name) {
  const auto slash = name.rfind('/');
  return name.substr(0, slash == name.npos ? 0 : slash);
}

std::string_view last_part_of(std::string_view name) { return name.substr(name.rfind('/') + 1); }

Staging::Staging(std::string directory) : directory_(std::move(directory)) {
  folders_[""] = with_work_folder("");
}

Staging::Folder Staging::with_work_folder(const std::string& name) {
  auto made = WorkFolder::create_in(directory_ + name);
  if (!made || !create_folder(staged_files_in(*made), owners_rights))
    return {.reason_for_none = errno, .is_there = true};
  const WorkFolder& kept = *(work_folders_[name] = std::move(made));
  return {.staged = staged_files_in(kept), .is_there = true};
}

void Staging::add_folder(const std::string& name, const FileStamp& stamp) {
  folder_at(name, stamp).stamp = stamp;
}

Staging::Folder& Staging::folder_at(const std::string& name, const std::optional<FileStamp>& stamp) {
  if (const auto known = folders_.find(name); known != folders_.end()) return known->second;
  const std::string parent_name(folder_of(name));
  const Folder& parent = folder_at(parent_name, std::nullopt);
  const auto old = parent.is_there ? facts_of(directory_ + name) : std::nullopt;
  const bool is_there = old && old->kind == FileKind::folder;
  if (old && !is_there && !stamp) throw in_the_way(name, old->kind == FileKind::link ? "a link" : "a file");
  if (is_there && (parent.staged.empty() || !can_stand_in_for(directory_ + parent_name, directory_ + name)))
    return folders_[name] = with_work_folder(name);

  const std::string staged = writable_parent_of(name).staged + std::string(last_part_of(name));
  if (!create_folder(staged, stamp ? stamp->mode | owners_rights : open_folder_mode)) throw failure(name);
  return folders_[name] = {.staged = staged + '/', .is_there = is_there};
}

Staging::Folder& Staging::writable_parent_of(const std::string& name) {
  Folder& parent = folder_at(std::string(folder_of(name)), std::nullopt);
  if (!parent.staged.empty()) return parent;
  errno = parent.reason_for_none;
  throw failure(name);
}

std::string Staging::path_for(const std::string& name) {
  const Folder& parent = writable_parent_of(name);
  if (const auto old = parent.is_there ? facts_of(directory_ + name) : std::nullopt;
      old && old->kind == FileKind::folder && names_in(directory_ + name) != std::vector<std::string>())
    throw in_the_way(name, "a folder that is not empty");
  return parent.staged + std::string(last_part_of(name));
}

std::optional<std::string> Staging::find(const std::string& name) const {
  const auto parent = folders_.find(folder_of(name));
  if (parent == folders_.end() || parent->second.staged.empty()) return std::nullopt;
  return parent->second.staged + std::string(last_part_of(name));
}

std::string Staging::spare_path() {
  errno = folders_[""].reason_for_none;
  if (work_folders_.empty()) throw failure(".");
  return fmt::format("{}/{}", work_folders_.begin()->second->path(), ++spares_);
}

void Staging::commit() {
  for (const auto& [name, work_folder] : work_folders_) {
    move_contents(staged_files_in(*work_folder), name);
    // If it was taken for a leftover meanwhile, its folders may have looked empty.
    if (!facts_of(work_folder->path())) throw failure(name.empty() ? "." : name);
  }
  work_folders_.clear();
  // Moving a file changes its folder's time, and needs the right to write there. A folder that is someone
  // else's keeps its mode, which does no harm.
  for (auto folder = folders_.rbegin(); folder != folders_.rend(); ++folder) {
    if (const auto& stamp = folder->second.stamp) stamp_folder(directory_ + folder->first, *stamp);
  }
}

void Staging::move_contents(const std::string& staged, const std::string& folder) {
  const auto names = names_in(staged);
  if (!names) throw failure(folder.empty() ? "." : folder);
  const std::string prefix = folder.empty() ? "" : folder + '/';
  for (const std::string& name : *names) move_into_place(staged + name, prefix + name);
}

/// A new folder is moved whole. Others may be moving the same files at the same time.
void Staging::move_into_place(const std::string& staged, const std::string& name) {
  const std::string place = directory_ + name;
  const bool is_folder = folders_.contains(name);
  for (int tries = 1;; ++tries) {
    const auto old = is_folder || tries > 1 ? facts_of(place) : std::nullopt;
    const bool replaces_folder = old && old->kind == FileKind::folder;
    if (is_folder && replaces_folder) return move_contents(staged + '/', name);
    if (std::error_code ignored; old && is_folder != replaces_folder) std::filesystem::remove(place, ignored);
    if (move_file(staged, place)) return;
    if (tries == most_tries_to_move) throw failure(name);
    // An earlier unpacking leaves a folder read-only if the winner's was.
    const auto parent = folders_.find(folder_of(name));
    if (auto stamp = parent != folders_.end() ? parent->second.stamp : std::nullopt;
        stamp && errno == EACCES) {
      stamp->mode |= owners_rights;
      stamp_folder(directory_ + parent->first, *stamp);
    }
  }
}

Error Staging::failure(const std::string& name) const {
  if (const auto full = failure_for_lack_of_space("unpack", directory_ + name))
    return {Fault::unusable, full->what()};
  // Files wait in a new folder, so only another of the archive's names can be in the way there.
  const char* fix = errno == EEXIST
                        ? "This disk takes it for another of the shared names, as when they differ only in "
                          "letter case. Rename one, or leave it out with a ! line in the paths."
                        : "Check that this user may write there and in the working directory.";
  return system_failure(Fault::unusable, "unpack " + quote(name), fix);
}

}  // namespace holdfast
