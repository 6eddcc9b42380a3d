#include "once/files/packing.h"

#include <algorithm>
#include <cerrno>
#include <map>

#include "base/limits.h"
#include "once/files/compressor.h"
#include "once/files/file_walk.h"
#include "once/files/tar_library.h"
#include "os/file.h"

namespace holdfast {
namespace {

constexpr std::size_t packed_at_once = std::size_t{256} << 10;

/// libarchive 3.6 cuts a longer name short in an entry with holes, so such a file is packed with its zeros.
constexpr std::size_t longest_name_with_holes = 100;

// The higher level saves each job 8% of its download, and takes the winner three times as long. That is next
// to nothing for a small share.
constexpr int usual_level = 3;
constexpr int level_for_small_share = 5;
constexpr std::uint64_t largest_small_share = std::uint64_t{64} << 20;

struct MeasuredEnough {};

/// The first name of each file that has several. The others are packed as hard links to it.
class FirstNames {
public:
  /// Null if this is the first.
  const std::string* earlier_name_of(const SharedEntry& entry) {
    if (entry.facts.kind != FileKind::file || !entry.facts.identity) return nullptr;
    const auto [known, is_first] = names_.try_emplace(*entry.facts.identity, entry.name);
    return is_first ? nullptr : &known->second;
  }

private:
  std::map<FileIdentity, std::string> names_;
};

/// Only a file has content, and only under its first name.
std::uint64_t content_bytes_of(const SharedEntry& entry, const std::string* earlier_name) {
  return entry.facts.kind == FileKind::file && earlier_name == nullptr ? entry.facts.size : 0;
}

class Packer {
public:
  Packer(std::string top, Sink sink, const PackingListener& listener)
      : top_(std::move(top)), listener_(listener), tar_(std::move(sink)) {
    archive_read_disk_set_symlink_physical(disk_.get());
    archive_read_disk_set_behavior(
        disk_.get(), ARCHIVE_READDISK_NO_XATTR | ARCHIVE_READDISK_NO_ACL | ARCHIVE_READDISK_NO_FFLAGS);
    // Only the full pax format keeps the fraction of a time. Names are plain bytes, whatever the locale.
    tar_.check(archive_write_set_format_pax(tar_.get()));
    tar_.check(archive_write_set_format_option(tar_.get(), "pax", "hdrcharset", "BINARY"));
    tar_.open();
  }

  void add(const SharedEntry& shared) {
    const std::string* earlier = first_names_.earlier_name_of(shared);
    const std::uint64_t size = content_bytes_of(shared, earlier);
    count_towards_limit(tar_header_bytes + size);
    describe(shared, size);
    if (earlier != nullptr) archive_entry_copy_hardlink(entry_.get(), earlier->c_str());
    if (listener_.on_bytes) {
      const char* target = archive_entry_symlink(entry_.get());
      listener_.on_bytes(shared.name,
                         fmt::format("\n{}\n{}\n", shared.name, target != nullptr ? target : ""));
    }
    tar_.check(archive_write_header(tar_.get(), entry_.get()));
    listener_.on_advance(tar_header_bytes);
    if (size > 0) add_content(shared);
  }

  void finish() { tar_.check(archive_write_close(tar_.get())); }

private:
  void describe(const SharedEntry& shared, std::uint64_t size) {
    archive_entry* entry = archive_entry_clear(entry_.get());
    archive_entry_copy_pathname(entry, shared.name.c_str());
    const FileFacts& facts = shared.facts;
    if (facts.kind == FileKind::link) read_target(shared);
    if (size > 0 && facts.may_have_holes && shared.name.size() <= longest_name_with_holes) read_holes(shared);
    archive_entry_set_filetype(entry, facts.kind == FileKind::file     ? AE_IFREG
                                      : facts.kind == FileKind::folder ? AE_IFDIR
                                                                       : AE_IFLNK);
    archive_entry_set_perm(entry, facts.stamp.mode & shared_mode_bits);
    archive_entry_set_mtime(entry, facts.stamp.seconds, facts.stamp.nanoseconds);
    archive_entry_set_size(entry, static_cast<la_int64_t>(size));
  }

  void read_target(const SharedEntry& shared) {
    const auto target = link_target(shared.source, top_);
    if (!target) throw unreadable_shared_file(shared.name);
    archive_entry_copy_symlink(entry_.get(), target->c_str());
  }

  void read_holes(const SharedEntry& shared) {
    archive_entry* entry = entry_.get();
    archive_entry_copy_sourcepath(entry, shared.source.c_str());
    if (archive_read_disk_entry_from_file(disk_.get(), entry, -1, nullptr) != ARCHIVE_OK) {
      errno = archive_errno(disk_.get());
      throw unreadable_shared_file(shared.name);
    }
    // These mean nothing on another machine.
    archive_entry_set_uid(entry, 0);
    archive_entry_set_gid(entry, 0);
    archive_entry_unset_atime(entry);
    archive_entry_unset_ctime(entry);
    archive_entry_unset_birthtime(entry);
  }

  void count_towards_limit(std::uint64_t more) {
    counted_ += more;
    if (counted_ <= limits::shared_bytes) return;
    throw Error(Fault::usage,
                fmt::format("The files to share are over the limit of {} GiB.", limits::shared_bytes >> 30),
                "Share fewer, or compress them in the script.");
  }

  /// libarchive's disk reader is not used for the content. If the file had been replaced by a link since it
  /// was listed, that reader would follow the link and pack a file from outside the paths.
  void add_content(const SharedEntry& shared) {
    const auto file = FileReader::open_untrusted(shared.source);
    if (!file) throw unreadable_shared_file(shared.name);
    for (std::uint64_t offset = 0; offset < shared.facts.size;) {
      const auto bytes = file->read_at(
          offset, std::span(room_).first(std::min<std::uint64_t>(shared.facts.size - offset, room_.size())));
      if (!bytes) throw unreadable_shared_file(shared.name);
      if (bytes->empty()) {
        throw Error(Fault::usage, fmt::format("{} shrank while it was being shared.", quote(shared.name)),
                    "Have the script wait for whatever writes to it.");
      }
      if (listener_.on_bytes) listener_.on_bytes(shared.name, *bytes);
      tar_.check(archive_write_data(tar_.get(), bytes->data(), bytes->size()));
      listener_.on_advance(bytes->size());
      offset += bytes->size();
    }
  }

  std::string top_;
  const PackingListener& listener_;
  FirstNames first_names_;
  std::uint64_t counted_ = 0;
  std::string room_ = std::string(packed_at_once, '\0');
  TarEntry entry_ = new_tar_entry();
  Archive disk_{archive_read_disk_new(), archive_read_free};
  ArchiveWriter tar_;
};

}  // namespace

void pack_files(const SharedPaths& paths, const Sink& archive, const PackingListener& listener,
                const Runtime& runtime) {
  const bool is_small = measure_files(paths, largest_small_share) <= largest_small_share;
  Compressor compressor(
      is_small ? level_for_small_share : usual_level, archive, [&] { listener.on_advance(0); }, runtime);
  Packer packer(paths.real_directory(), [&](std::string_view bytes) { compressor.add(bytes); }, listener);
  walk_shared_files(paths, {[&](const SharedEntry& entry) { packer.add(entry); }, listener.on_skipped});
  packer.finish();
  compressor.finish();
}

std::uint64_t measure_files(const SharedPaths& paths, std::uint64_t enough) {
  FirstNames first_names;
  std::uint64_t bytes = 0;
  const auto count = [&](const SharedEntry& entry) {
    bytes += tar_header_bytes + content_bytes_of(entry, first_names.earlier_name_of(entry));
    if (bytes > enough) throw MeasuredEnough();
  };
  try {
    walk_shared_files(paths, {count, [](const std::string& /*name*/) {}});
  } catch (const MeasuredEnough&) {
    return bytes;
  } catch (const Error&) {
    // The packing itself will report it.
    return 0;
  }
  return bytes;
}

}  // namespace holdfast
