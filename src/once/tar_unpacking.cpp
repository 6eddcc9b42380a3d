#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "once/tar.h"
#include "once/tar_library.h"
#include "os/posix/descriptor.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// libarchive keeps entries inside the current directory, and knows no other.
class WorkingIn {
public:
  explicit WorkingIn(const std::string& directory) : before_(open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (chdir(directory.c_str()) != 0)
      throw system_failure(Fault::usage, "enter " + quote(directory), "Check the working directory.");
  }
  WorkingIn(const WorkingIn&) = delete;
  WorkingIn& operator=(const WorkingIn&) = delete;
  ~WorkingIn() { std::ignore = fchdir(before_.get()); }

private:
  Descriptor before_;
};

class Unpacker {
public:
  Unpacker(const Source& source, const std::string& directory) : input_{source}, working_in_(directory) {
    archive_write_disk_set_options(
        disk_.get(), ARCHIVE_EXTRACT_PERM | ARCHIVE_EXTRACT_TIME | ARCHIVE_EXTRACT_SECURE_SYMLINKS |
                         ARCHIVE_EXTRACT_SECURE_NODOTDOT | ARCHIVE_EXTRACT_SECURE_NOABSOLUTEPATHS);
    archive_read_support_format_tar(tar_.get());
    check_read(archive_read_open(tar_.get(), &input_, nullptr, read_in, nullptr));
  }

  /// Null at the end.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(tar_.get(), &entry);
    check_read(status);
    return status == ARCHIVE_EOF ? nullptr : entry;
  }

  void extract(archive_entry* entry, const std::string& name, const Pulse& pulse) {
    const auto type = archive_entry_filetype(entry);
    if (archive_entry_hardlink(entry) != nullptr ||
        (type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK)) {
      throw Error(Fault::unusable,
                  fmt::format("The shared {} is not a file, folder or symbolic link.", quote(name)),
                  foreign_archive);
    }
    archive_entry_set_perm(entry, archive_entry_perm(entry) & shared_mode_bits);
    check_write(archive_write_header(disk_.get(), entry), name);
    read_content(pulse, [&](std::string_view bytes, la_int64_t offset) {
      check_write(archive_write_data_block(disk_.get(), bytes.data(), bytes.size(), offset), name);
    });
    check_write(archive_write_finish_entry(disk_.get()), name);
  }

  /// Whether the working directory has the entry already, if links are followed.
  bool is_there(archive_entry* entry, const std::string& name, const Pulse& pulse) {
    const auto type = archive_entry_filetype(entry);
    if (type == AE_IFLNK) {
      std::error_code failure;
      const char* target = archive_entry_symlink(entry);
      return target != nullptr && std::filesystem::read_symlink(name, failure) == target;
    }
    struct stat status{};
    if (stat(name.c_str(), &status) != 0 || (status.st_mode & S_IFMT) != type) return false;
    if (type != AE_IFREG) return true;
    const Descriptor file(open(name.c_str(), O_RDONLY | O_CLOEXEC));
    bool same = file && status.st_size == archive_entry_size(entry);
    read_content(pulse, [&](std::string_view bytes, la_int64_t /*offset*/) {
      same = same && (bytes.empty() || read_all(file.get(), bytes.size() - 1) == bytes);
    });
    return same;
  }

  void finish() { check_write(archive_write_close(disk_.get()), "."); }

private:
  static constexpr const char* foreign_archive = "Holdfast did not write this archive. Use another key.";

  static la_ssize_t read_in(archive* /*unused*/, void* input, const void** bytes) {
    return TarCallback<Source>::run(input, [&](TarCallback<Source>& callback) {
      const std::string_view block =
          callback.offset < callback.stream.size ? callback.stream.read(callback.offset) : "";
      callback.offset += block.size();
      *bytes = block.data();
      return block.size();
    });
  }

  void read_content(const Pulse& pulse, const std::function<void(std::string_view, la_int64_t)>& take) {
    const void* bytes = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    for (int status = 0;
         (status = archive_read_data_block(tar_.get(), &bytes, &size, &offset)) != ARCHIVE_EOF; pulse()) {
      check_read(status);
      take({static_cast<const char*>(bytes), size}, offset);
    }
  }

  void check_read(la_ssize_t status) const {
    input_.check(tar_.get(), status, "read the shared files", foreign_archive);
  }

  void check_write(la_ssize_t status, const std::string& name) const {
    input_.check(disk_.get(), status, "unpack " + quote(name),
                 "Files go only inside the working directory, and not through links. Check what is there, "
                 "and the free space.");
  }

  TarCallback<Source> input_;
  /// Outlives `disk_`, which sets the modes of folders when it closes.
  WorkingIn working_in_;
  Archive tar_{archive_read_new(), archive_read_free};
  Archive disk_{archive_write_disk_new(), archive_write_free};
};

/// In its plain form, so that dist/../.git does not pass for a part of dist.
std::string plain_name(archive_entry* entry) {
  const char* stored = archive_entry_pathname(entry);
  std::string name = std::filesystem::path(stored != nullptr ? stored : "").lexically_normal();
  if (name.size() > 1 && name.ends_with('/')) name.pop_back();
  return name;
}

/// The link that one of the paths names, if unpacking the entry would replace it with a file or a folder, or
/// would lead through it.
std::optional<std::string> link_in_the_way(archive_entry* entry, const std::string& name,
                                           const std::map<std::string, std::string>& roots) {
  for (const auto& [pattern, root] : roots) {
    const bool is_link_for_link = root == name && archive_entry_filetype(entry) == AE_IFLNK;
    if (std::error_code failure; !is_link_for_link && std::filesystem::is_symlink(root, failure)) return root;
  }
  return std::nullopt;
}

Error link_to_other_files(const std::string& link, const std::string& name) {
  return {Fault::unusable,
          fmt::format("The path {} is a link here, and what it leads to does not have the winner's {}.",
                      quote(link), quote(name)),
          "Holdfast neither replaces such a link nor writes through it. Remove the link first."};
}

}  // namespace

Unpacked unpack_files(const Source& archive, const SharedPaths& paths, const Pulse& pulse) {
  Unpacker unpacker(archive, paths.directory());
  Unpacked unpacked;
  // By path, the entries that it matches itself. A folder has an entry only if all of it was shared.
  std::map<std::string, std::vector<std::string>> matches{{".", {"."}}};
  while (archive_entry* entry = unpacker.next()) {
    const std::string name = plain_name(entry);
    const auto roots = paths.roots_of(name);
    if (name == "." || roots.empty()) continue;
    for (const auto& [pattern, root] : roots) {
      if (root == name) matches[pattern].push_back(name);
    }
    if (paths.belongs_to_a_store(name, archive_entry_filetype(entry) == AE_IFDIR)) continue;
    if (const auto link = link_in_the_way(entry, name, roots)) {
      if (!unpacker.is_there(entry, name, pulse)) throw link_to_other_files(*link, name);
    } else {
      unpacker.extract(entry, name, pulse);
    }
    ++unpacked.count;
  }
  unpacker.finish();

  const auto leads_somewhere = [](const std::string& name) { return access(name.c_str(), F_OK) == 0; };
  for (const std::string& pattern : paths.patterns()) {
    if (!unpacked.missing_path && std::ranges::none_of(matches[pattern], leads_somewhere))
      unpacked.missing_path = pattern;
  }
  return unpacked;
}

}  // namespace holdfast
