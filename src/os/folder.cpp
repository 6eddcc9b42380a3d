#include "os/folder.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>

#include "base/limits.h"
#include "base/text.h"
#include "os/file_tree.h"
#include "os/folder_files.h"
#include "os/full_disk.h"
#include "os/paths.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// A writer that has taken longer than this is probably frozen.
constexpr Duration longest_write = 500ms;

/// The version includes a hash of the bytes, because inodes are reused and file times are coarse. It ends in
/// their checksum, which unlike the rest is the same for every build and in every container.
std::string file_version(const std::string& origin, std::string_view bytes) {
  return fmt::format("{}-{:x}-{:x}", origin, std::hash<std::string_view>{}(bytes),
                     crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string marker_of(const std::string& target, const std::string& version) {
  return fmt::format("{}{}{}", target, begun_mark,
                     version.empty() ? "new" : version.substr(version.rfind('-') + 1));
}

/// Gives up after a short wait, and then returns false. Safety does not rest on taking turns. It only saves
/// rival writers from flushing in vain and from deleting each other's files.
bool wait_for_other_writers(FolderWriter& writer, Clock& clock, Instant deadline) {
  const Instant start = clock.now();
  const Instant give_up = start + std::min(longest_write, (deadline - start) / 2);
  while (!writer.take_turn()) {
    if (clock.now() >= give_up) return false;
    clock.sleep_until(clock.now() + 1ms, {});
  }
  return true;
}

}  // namespace

Error folder_failure(std::string_view action, const std::string& path) {
  if (const auto full = failure_for_lack_of_space(action, path)) return *full;
  const int cause = errno;
  const auto failure = [&](Fault fault, const char* fix) {
    const auto what = fmt::format("{} {}", action, printable(path));
    errno = cause;
    return system_failure(fault, what, fix);
  };
  switch (cause) {
    case EACCES:
    case EPERM:
    case EROFS:
      return failure(Fault::denied, advice_on_folder_rights);
    case EBUSY:
      return failure(Fault::unreachable,
                     "Another program has it open. Keep virus scanners out of the folder.");
    case EIO:
    case EMFILE:
    case ENFILE:
    case ENOMEM:
      return failure(Fault::unreachable, "Check this machine's disk and limits, then try again.");
    default:
      return failure(Fault::unusable,
                     "The store must be a folder on a local disk, with records as plain files.");
  }
}

std::string Folder::path_of(const std::string& name) const { return path_ + "/" + name_on_disk(name); }

std::vector<std::string> Folder::names() const {
  auto found = names_in(path_);
  if (!found && errno != ENOENT) throw folder_failure("list", path_);
  if (!found) return {};
  std::ranges::transform(*found, found->begin(), name_from_disk);
  return std::move(*found);
}

std::optional<FileContent> Folder::read(const std::string& name) const {
  const auto path = path_of(name);
  auto file = read_stored_file(path, limits::record_bytes);
  if (!file) return std::nullopt;
  if (file->bytes.size() > limits::record_bytes) {
    throw Error(Fault::unusable,
                fmt::format("{} is over the limit of {} MiB for a record.", printable(path),
                            limits::record_bytes >> 20),
                "Holdfast did not write it. Move it away, or use another name.");
  }
  auto version = file_version(file->origin, file->bytes);
  return FileContent{std::move(file->bytes), std::move(version)};
}

std::optional<std::string> Folder::replace(const std::string& name, std::string_view bytes,
                                           const std::string& seen, Instant deadline) const {
  const auto target = path_of(name);
  const auto writer = FolderWriter::open(path_, target, seen.empty());
  const bool has_turn = wait_for_other_writers(*writer, runtime_.clock, deadline);
  if (!has_version(name, seen)) return std::nullopt;

  const auto staged_path = fmt::format("{}{}{:016x}", target, staged_mark, runtime_.random.next());
  const auto staged = writer->stage(staged_path);
  const auto marker = marker_of(target, seen);
  const bool is_first = create_empty_file(marker);
  auto version = file_version(staged->fill(bytes), bytes);
  // A writer that kept its turn too long may have staged a file and not yet made the marker.
  const bool may_have_rivals = !is_first || !has_turn;
  const bool is_current =
      (!may_have_rivals || revoke_rivals(name, seen, staged_path)) && has_version(name, seen);
  if (is_current && !staged->rename_to(target)) return std::nullopt;
  // Only now is the version past, so that no writer that is still to come could need its marker.
  try_to_remove_stored_file(marker);
  if (!is_current) return std::nullopt;

  // Otherwise a power cut could undo the rename, and a fence would be given out twice.
  if (!writer->flush()) {
    throw system_failure(Fault::unreachable, "flush the store's folder",
                         "Check the disk of " + printable(path_));
  }
  return version;
}

bool Folder::remove(const std::string& name, const std::string& seen) const {
  const auto target = path_of(name);
  const auto marker = marker_of(target, seen);
  // A frozen writer could otherwise wake up and rename its file over a later one.
  const bool is_current =
      (create_empty_file(marker) || revoke_rivals(name, seen, "")) && has_version(name, seen);
  if (is_current) remove_stored_file(target);
  try_to_remove_stored_file(marker);
  return is_current;
}

bool Folder::has_version(const std::string& name, const std::string& version) const {
  const auto content = read(name);
  return content ? content->version == version : version.empty();
}

// This also removes what killed writers have left.
bool Folder::revoke_rivals(const std::string& name, const std::string& seen,
                           const std::string& own_path) const {
  const auto listed = names();
  // If the version is still current, every other marker in the list is that of a past one.
  if (!has_version(name, seen)) return false;
  const auto staged_prefix = name + std::string(staged_mark);
  const auto marker_prefix = name + std::string(begun_mark);
  const auto marker = marker_of(name, seen);
  for (const auto& other : listed) {
    if (other == marker || !(other.starts_with(staged_prefix) || other.starts_with(marker_prefix))) continue;
    const auto path = path_of(other);
    if (path != own_path) remove_stored_file(path);
  }
  return true;
}

}  // namespace holdfast
