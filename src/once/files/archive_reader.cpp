#include "once/files/archive_reader.h"

#include <algorithm>

#include "base/limits.h"

namespace holdfast {
namespace {

constexpr std::size_t unpacked_at_once = std::size_t{256} << 10;

/// No system takes a longer path.
constexpr std::size_t longest_entry_name = 4096;

FileKind kind_of_entry(archive_entry* entry) {
  const auto type = archive_entry_filetype(entry);
  if (type == AE_IFREG || archive_entry_hardlink(entry) != nullptr) return FileKind::file;
  if (type == AE_IFDIR) return FileKind::folder;
  return type == AE_IFLNK && archive_entry_symlink(entry) != nullptr ? FileKind::link : FileKind::other;
}

/// An archive's names mean the same on every system, which a `std::filesystem::path` does not.
std::string without_dots(const std::string& name) {
  if (name.starts_with('/')) return name;
  std::vector<std::string> parts;
  for (std::string& part : split(name, "/")) {
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (!part.empty() && part != ".") {
      parts.push_back(std::move(part));
    }
  }
  return parts.empty() ? "." : join(parts, "/");
}

}  // namespace

ArchiveReader::ArchiveReader(const Source& archive, const Pulse& pulse,
                             const std::function<void()>& before_blaming_it)
    : input_{{archive, 0, std::string(unpacked_at_once, '\0')}},
      pulse_(pulse),
      before_blaming_it_(before_blaming_it) {
  check(archive_read_support_format_tar(tar_.get()));
  check(archive_read_support_filter_zstd(tar_.get()));
  check(archive_read_open(tar_.get(), &input_, nullptr, read_in, nullptr));
}

la_ssize_t ArchiveReader::read_in(archive* /*handle*/, void* input, const void** bytes) {
  return TarCallback<Input>::run(input, [&](Input& stream) {
    const std::size_t count =
        stream.offset < stream.archive.size ? stream.archive.read(stream.offset, stream.room) : 0;
    stream.offset += count;
    *bytes = stream.room.data();
    return count;
  });
}

std::optional<ArchiveEntry> ArchiveReader::next() {
  pulse_();
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(tar_.get(), &entry);
  check(status);
  if (status == ARCHIVE_EOF) return std::nullopt;
  ArchiveEntry read{.name = plain_name(archive_entry_pathname(entry)),
                    .kind = kind_of_entry(entry),
                    .stamp = {archive_entry_perm(entry) & shared_mode_bits, archive_entry_mtime(entry),
                              archive_entry_mtime_nsec(entry)},
                    .size = static_cast<std::uint64_t>(archive_entry_size(entry)),
                    .has_holes = archive_entry_sparse_count(entry) > 0};
  if (read.kind == FileKind::other) refuse(fmt::format("{} is not a file, folder or link", quote(read.name)));
  if (read.kind == FileKind::link) read.target = archive_entry_symlink(entry);
  if (const char* earlier = archive_entry_hardlink(entry)) read.earlier_name = plain_name(earlier);
  counted_ += tar_header_bytes + std::min(read.size, limits::shared_bytes);
  if (counted_ > limits::shared_bytes)
    refuse(fmt::format("they are over the limit of {} GiB", limits::shared_bytes >> 30));
  return read;
}

/// It resolves `.` and `..`, so that dist/../.git does not pass for a part of dist.
std::string ArchiveReader::plain_name(const char* stored) const {
  std::string name = stored != nullptr ? stored : "";
  if (name.size() > longest_entry_name) refuse(fmt::format("the name {} is too long", quote(name)));
  if (name.find("./") != name.npos || name.find("//") != name.npos || name.ends_with('.'))
    name = without_dots(name);
  if (name.size() > 1 && name.ends_with('/')) name.pop_back();
  if (name.empty() || name.starts_with('/') || name == ".." || name.starts_with("../"))
    refuse(fmt::format("{} is outside the working directory", quote(name)));
  return name;
}

void ArchiveReader::copy_content(const PlacedSink& sink) {
  for (;; pulse_()) {
    const void* bytes = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    const int status = archive_read_data_block(tar_.get(), &bytes, &size, &offset);
    check(status);
    if (status == ARCHIVE_EOF) return;
    if (size > 0) sink(offset, {static_cast<const char*>(bytes), size});
  }
}

void ArchiveReader::read_content(std::span<char> room) {
  const la_ssize_t count = archive_read_data(tar_.get(), room.data(), room.size());
  check(count);
  if (static_cast<std::size_t>(count) != room.size()) refuse("a file is cut short");
}

void ArchiveReader::check(la_ssize_t status) const {
  if (status < ARCHIVE_OK && !input_.thrown) before_blaming_it_();
  input_.check(tar_.get(), status, "read the shared files", foreign_archive);
}

void ArchiveReader::refuse(const std::string& problem) const {
  before_blaming_it_();
  throw Error(Fault::unusable, fmt::format("Could not read the shared files: {}.", problem), foreign_archive);
}

}  // namespace holdfast
