#include "once/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/limits.h"
#include "base/text.h"
#include "os/descriptor.h"
#include "os/system.h"

namespace holdfast {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

/// Not set-user-id or set-group-id.
constexpr mode_t shared_mode_bits = 01777;
constexpr std::size_t tar_block_bytes = std::size_t{64} << 10;

/// Carries an exception past libarchive, which it must not unwind.
template <typename Stream>
struct Callback {
  const Stream& stream;
  std::uint64_t offset = 0;
  std::exception_ptr thrown;

  template <typename Work>
  static la_ssize_t run(void* self, Work work) {
    auto& callback = *static_cast<Callback*>(self);
    try {
      if (!callback.thrown) return static_cast<la_ssize_t>(work(callback));
    } catch (...) {
      callback.thrown = std::current_exception();
    }
    return ARCHIVE_FATAL;
  }

  void check(archive* handle, la_ssize_t status, std::string_view action, const char* fix) const {
    if (thrown) std::rethrow_exception(thrown);
    if (status >= ARCHIVE_OK) return;
    const char* reason = archive_error_string(handle);
    throw Error(
        Fault::unusable,
        fmt::format("Could not {}: {}.", action, printable(reason != nullptr ? reason : "it is damaged")),
        fix);
  }
};

class Packer {
public:
  Packer(const Sink& sink, const Inspection& inspect) : output_{sink}, inspect_(inspect) {
    // This form keeps names as bytes, whatever the locale.
    archive_write_set_format_gnutar(tar_.get());
    archive_write_set_bytes_per_block(tar_.get(), tar_block_bytes);
    archive_write_set_bytes_in_last_block(tar_.get(), 1);
    check(archive_write_open(tar_.get(), &output_, nullptr, write_out, nullptr));
  }
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;
  /// Only closing frees libarchive's buffer, and it pads an unfinished file unless the output refuses that.
  ~Packer() {
    output_.thrown = std::make_exception_ptr(std::exception());
    archive_write_close(tar_.get());
  }

  void add(const std::string& name, const SharedEntry& shared) {
    const std::string& path = shared.source;
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0) throw unreadable(name);
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) && !S_ISLNK(status.st_mode)) {
      throw Error(Fault::usage,
                  fmt::format("{} is not a file, folder or link, so it cannot be shared.", quote(name)),
                  "Have the script remove it, or leave it out of the paths.");
    }
    const std::uint64_t size = S_ISREG(status.st_mode) ? status.st_size : 0;
    refuse_to_pass_limit(size);
    // Nix's folders are read-only. A copy with that mode could be neither removed nor unpacked again.
    if (shared.behind_link && S_ISDIR(status.st_mode)) status.st_mode |= S_IWUSR;
    const std::string target = S_ISLNK(status.st_mode) ? std::filesystem::read_symlink(path) : "";
    if (inspect_) inspect_(name, fmt::format("\n{}\n{}\n", name, target));

    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_copy_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), status.st_mode & (S_IFMT | shared_mode_bits));
    archive_entry_set_mtime(entry.get(), status.st_mtime, 0);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
    if (S_ISLNK(status.st_mode)) archive_entry_copy_symlink(entry.get(), target.c_str());
    check(archive_write_header(tar_.get(), entry.get()));
    if (size > 0) add_content(name, path, size);
  }

  void finish() {
    check(archive_write_close(tar_.get()));
    refuse_to_pass_limit(0);
  }

private:
  static la_ssize_t write_out(archive* /*unused*/, void* output, const void* bytes, std::size_t size) {
    return Callback<Sink>::run(output, [&](Callback<Sink>& callback) {
      callback.stream({static_cast<const char*>(bytes), size});
      callback.offset += size;
      return size;
    });
  }

  static Error unreadable(const std::string& name) {
    return system_failure(Fault::usage, fmt::format("read {} to share it", quote(name)),
                          "Make it readable to this user.");
  }

  void refuse_to_pass_limit(std::uint64_t more) const {
    if (output_.offset + more <= limits::shared_bytes) return;
    throw Error(Fault::usage,
                fmt::format("The files to share are over the limit of {} GiB.", limits::shared_bytes >> 30),
                "Share fewer, or compress them in the script.");
  }

  void add_content(const std::string& name, const std::string& path, std::uint64_t size) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
    if (!file) throw unreadable(name);
    while (size > 0) {
      const auto bytes = read_all(file.get(), std::min<std::uint64_t>(size, tar_block_bytes) - 1);
      if (!bytes) throw unreadable(name);
      if (bytes->empty()) {
        throw Error(Fault::usage, fmt::format("{} shrank while it was being shared.", quote(name)),
                    "Have the script wait for whatever writes to it.");
      }
      if (inspect_) inspect_(name, *bytes);
      check(archive_write_data(tar_.get(), bytes->data(), bytes->size()));
      size -= bytes->size();
    }
  }

  void check(la_ssize_t status) const { output_.check(tar_.get(), status, "pack the files to share", ""); }

  Callback<Sink> output_;
  const Inspection& inspect_;
  Archive tar_{archive_write_new(), archive_write_free};
};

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
    return Callback<Source>::run(input, [&](Callback<Source>& callback) {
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

  Callback<Source> input_;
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

void pack_files(const SharedPaths& paths, const Sink& archive, const Inspection& inspect) {
  Packer packer(archive, inspect);
  for (const auto& [name, entry] : paths.expand()) packer.add(name, entry);
  packer.finish();
}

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
