#include <algorithm>
#include <filesystem>
#include <utility>

#include "once/tar.h"
#include "once/tar_library.h"
#include "os/file.h"

namespace holdfast {
namespace {

namespace fs = std::filesystem;

/// Changes the current directory of the whole process while it lives. libarchive can confine entries to the
/// current directory, but not to any other.
class WorkingIn {
public:
  explicit WorkingIn(const std::string& directory) {
    std::error_code failure;
    before_ = fs::current_path(failure);
    fs::current_path(directory, failure);
    if (!failure) return;
    throw Error(Fault::usage, fmt::format("Could not enter {}: {}.", quote(directory), failure.message()),
                "Check the working directory.");
  }
  WorkingIn(const WorkingIn&) = delete;
  WorkingIn& operator=(const WorkingIn&) = delete;
  ~WorkingIn() {
    std::error_code ignored;
    fs::current_path(before_, ignored);
  }

private:
  fs::path before_;
};

/// libarchive's own progress callback cannot stop an extraction, so the pulse is given whenever it reads.
Source pulsing_at_each_read(const Source& source, const Pulse& pulse) {
  return {.size = source.size, .read = [&source, &pulse](std::uint64_t offset) {
            pulse();
            return source.read(offset);
          }};
}

class Unpacker {
public:
  Unpacker(const Source& source, const std::string& directory) : input_{source}, working_in_(directory) {
    archive_write_disk_set_options(
        disk_.get(), ARCHIVE_EXTRACT_PERM | ARCHIVE_EXTRACT_TIME | ARCHIVE_EXTRACT_SECURE_SYMLINKS |
                         ARCHIVE_EXTRACT_SECURE_NODOTDOT | ARCHIVE_EXTRACT_SECURE_NOABSOLUTEPATHS);
    archive_read_support_format_tar(tar_.get());
    check_read(archive_read_open(tar_.get(), &input_, nullptr, read_in, nullptr));
  }

  /// Returns null at the end of the archive.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(tar_.get(), &entry);
    check_read(status);
    return status == ARCHIVE_EOF ? nullptr : entry;
  }

  void extract(archive_entry* entry, const std::string& name) {
    if (!is_of_a_shared_kind(entry)) {
      throw Error(Fault::unusable,
                  fmt::format("The shared {} is not a file, folder or symbolic link.", quote(name)),
                  foreign_archive);
    }
    drop_set_id_bits(entry);
    const int status = archive_read_extract2(tar_.get(), entry, disk_.get());
    // This call reports every failure to write as a warning, so anything worse is a failure to read.
    if (status < ARCHIVE_WARN) check_read(status);
    check_write(tar_.get(), status, name);
  }

  /// Whether the working directory already has the same file, folder or link, if links on the way are
  /// followed.
  bool is_there(archive_entry* entry, const std::string& name) {
    const auto type = archive_entry_filetype(entry);
    std::error_code failure;
    if (type == AE_IFLNK) {
      const char* target = archive_entry_symlink(entry);
      return target != nullptr && fs::read_symlink(name, failure) == target;
    }
    if (type == AE_IFDIR) return fs::is_directory(name, failure);
    return type == AE_IFREG && fs::is_regular_file(name, failure) &&
           std::cmp_equal(fs::file_size(name, failure), archive_entry_size(entry)) && has_same_content(name);
  }

  void finish() { check_write(disk_.get(), archive_write_close(disk_.get()), "."); }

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

  /// Compares the file `name` with the content of the current entry.
  bool has_same_content(const std::string& name) {
    const auto file = FileReader::open(name);
    if (!file) return false;
    for (;;) {
      const void* bytes = nullptr;
      std::size_t size = 0;
      la_int64_t offset = 0;
      const int status = archive_read_data_block(tar_.get(), &bytes, &size, &offset);
      check_read(status);
      if (status == ARCHIVE_EOF) return true;
      if (file->read(size) != std::string_view(static_cast<const char*>(bytes), size)) return false;
    }
  }

  void check_read(la_ssize_t status) const {
    input_.check(tar_.get(), status, "read the shared files", foreign_archive);
  }

  void check_write(archive* reporter, la_ssize_t status, const std::string& name) const {
    input_.check(reporter, status, "unpack " + quote(name),
                 "Files go only inside the working directory, and not through links. Check what is there, "
                 "and the free space.");
  }

  TarCallback<Source> input_;
  /// This must outlive `disk_`, which sets the modes of folders by their relative names when it closes.
  WorkingIn working_in_;
  Archive tar_{archive_read_new(), archive_read_free};
  Archive disk_{archive_write_disk_new(), archive_write_free};
};

/// Returns the entry's name with `.` and `..` resolved, so that dist/../.git does not pass for a part of
/// dist.
std::string plain_name(archive_entry* entry) {
  const char* stored = archive_entry_pathname(entry);
  std::string name = fs::path(stored != nullptr ? stored : "").lexically_normal();
  if (name.size() > 1 && name.ends_with('/')) name.pop_back();
  return name;
}

/// The link that one of the paths names, if unpacking the entry would replace it with a file or a folder, or
/// would lead through it.
std::optional<std::string> link_in_the_way(archive_entry* entry, const std::string& name,
                                           const std::map<std::string, std::string>& roots) {
  for (const auto& [pattern, root] : roots) {
    const bool is_link_for_link = root == name && archive_entry_filetype(entry) == AE_IFLNK;
    if (std::error_code failure; !is_link_for_link && fs::is_symlink(root, failure)) return root;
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
  const Source source = pulsing_at_each_read(archive, pulse);
  Unpacker unpacker(source, paths.directory());
  Unpacked unpacked;
  // For each path, these are the entries that it matches directly, and not as their parent. The archive has
  // an entry for a folder only if the whole folder was shared.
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
      if (!unpacker.is_there(entry, name)) throw link_to_other_files(*link, name);
    } else {
      unpacker.extract(entry, name);
    }
    ++unpacked.count;
  }
  unpacker.finish();

  const auto leads_somewhere = [](const std::string& name) {
    std::error_code failure;
    return fs::exists(name, failure);
  };
  for (const std::string& pattern : paths.patterns()) {
    if (!unpacked.missing_path && std::ranges::none_of(matches[pattern], leads_somewhere))
      unpacked.missing_path = pattern;
  }
  return unpacked;
}

}  // namespace holdfast
