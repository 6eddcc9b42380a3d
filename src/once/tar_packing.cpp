#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/limits.h"
#include "once/tar.h"
#include "once/tar_library.h"
#include "os/posix/descriptor.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr std::size_t tar_block_bytes = std::size_t{64} << 10;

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
    return TarCallback<Sink>::run(output, [&](TarCallback<Sink>& callback) {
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

  TarCallback<Sink> output_;
  const Inspection& inspect_;
  Archive tar_{archive_write_new(), archive_write_free};
};

}  // namespace

void pack_files(const SharedPaths& paths, const Sink& archive, const Inspection& inspect) {
  Packer packer(archive, inspect);
  for (const auto& [name, entry] : paths.expand()) packer.add(name, entry);
  packer.finish();
}

}  // namespace holdfast
