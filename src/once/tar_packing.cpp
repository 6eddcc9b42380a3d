#include <algorithm>
#include <cerrno>

#include "base/limits.h"
#include "once/tar.h"
#include "once/tar_library.h"
#include "os/file.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr std::size_t tar_block_bytes = std::size_t{64} << 10;

using TarEntry = std::unique_ptr<archive_entry, void (*)(archive_entry*)>;

class Packer {
public:
  Packer(const Sink& sink, const Inspection& inspect) : output_{sink}, inspect_(inspect) {
    archive_read_disk_set_symlink_physical(disk_.get());
    archive_read_disk_set_behavior(disk_.get(), ARCHIVE_READDISK_NO_XATTR | ARCHIVE_READDISK_NO_ACL |
                                                    ARCHIVE_READDISK_NO_FFLAGS | ARCHIVE_READDISK_NO_SPARSE);
    // The GNU format stores names as plain bytes, whatever the locale.
    archive_write_set_format_gnutar(tar_.get());
    archive_write_set_bytes_per_block(tar_.get(), tar_block_bytes);
    archive_write_set_bytes_in_last_block(tar_.get(), 1);
    check(archive_write_open(tar_.get(), &output_, nullptr, write_out, nullptr));
  }
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;
  /// libarchive frees its buffer only when the archive is closed. Closing would also pad an unfinished file
  /// to its full size, so the output is first made to refuse any more bytes.
  ~Packer() {
    output_.thrown = std::make_exception_ptr(std::exception());
    archive_write_close(tar_.get());
  }

  void add(const std::string& name, const SharedEntry& shared) {
    const TarEntry entry = describe(name, shared);
    if (!is_of_a_shared_kind(entry.get())) {
      throw Error(Fault::usage,
                  fmt::format("{} is not a file, folder or link, so it cannot be shared.", quote(name)),
                  "Have the script remove it, or leave it out of the paths.");
    }
    const std::uint64_t size = archive_entry_size(entry.get());
    refuse_to_pass_limit(size);
    const char* target = archive_entry_symlink(entry.get());
    if (inspect_) inspect_(name, fmt::format("\n{}\n{}\n", name, target != nullptr ? target : ""));
    check(archive_write_header(tar_.get(), entry.get()));
    if (size > 0) add_content(name, shared.source, size);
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

  [[nodiscard]] TarEntry describe(const std::string& name, const SharedEntry& shared) const {
    TarEntry owner(archive_entry_new(), archive_entry_free);
    archive_entry* entry = owner.get();
    archive_entry_copy_pathname(entry, name.c_str());
    archive_entry_copy_sourcepath(entry, shared.source.c_str());
    if (archive_read_disk_entry_from_file(disk_.get(), entry, -1, nullptr) != ARCHIVE_OK) {
      errno = archive_errno(disk_.get());
      throw unreadable(name);
    }
    // The owner's ids mean nothing on another machine.
    archive_entry_set_uid(entry, 0);
    archive_entry_set_gid(entry, 0);
    drop_set_id_bits(entry);
    const auto type = archive_entry_filetype(entry);
    if (type != AE_IFREG) archive_entry_set_size(entry, 0);
    // Nix's folders are read-only. A copy with that mode could be neither removed nor unpacked again.
    constexpr unsigned owner_may_write = 0200;
    if (shared.behind_link && type == AE_IFDIR)
      archive_entry_set_perm(entry, archive_entry_perm(entry) | owner_may_write);
    return owner;
  }

  void refuse_to_pass_limit(std::uint64_t more) const {
    if (output_.offset + more <= limits::shared_bytes) return;
    throw Error(Fault::usage,
                fmt::format("The files to share are over the limit of {} GiB.", limits::shared_bytes >> 30),
                "Share fewer, or compress them in the script.");
  }

  /// libarchive's disk reader is not used for the content. If the file had been replaced by a link since it
  /// was listed, that reader would follow the link and pack a file from outside the paths.
  void add_content(const std::string& name, const std::string& path, std::uint64_t size) {
    const auto file = FileReader::open_untrusted(path);
    if (!file) throw unreadable(name);
    while (size > 0) {
      const auto bytes = file->read(std::min<std::uint64_t>(size, tar_block_bytes));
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
  Archive disk_{archive_read_disk_new(), archive_read_free};
  Archive tar_{archive_write_new(), archive_write_free};
};

}  // namespace

void pack_files(const SharedPaths& paths, const Sink& archive, const Inspection& inspect) {
  Packer packer(archive, inspect);
  for (const auto& [name, entry] : paths.expand()) packer.add(name, entry);
  packer.finish();
}

}  // namespace holdfast
