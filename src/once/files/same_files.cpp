#include "once/files/same_files.h"

#include <algorithm>
#include <filesystem>

#include "os/file.h"

namespace holdfast {
namespace {

constexpr std::size_t compared_at_once = std::size_t{64} << 10;

bool is_file_of_size(const std::string& path, std::uint64_t size) {
  std::error_code failure;
  return std::filesystem::is_regular_file(path, failure) && std::filesystem::file_size(path, failure) == size;
}

bool goes_on_with_zeros(FileReader& file, std::uint64_t count) {
  for (std::size_t part = 0; count > 0; count -= part) {
    part = std::min<std::uint64_t>(count, compared_at_once);
    if (file.read(part) != std::string(part, '\0')) return false;
  }
  return true;
}

}  // namespace

bool is_the_same_as(const ArchiveEntry& entry, ArchiveReader& archive, const std::string& path) {
  std::error_code failure;
  if (entry.kind == FileKind::link) return link_target(path) == entry.target;
  if (entry.kind == FileKind::folder) return std::filesystem::is_directory(path, failure);
  const auto file = is_file_of_size(path, entry.size) ? FileReader::open(path) : nullptr;
  if (!file) return false;
  bool is_same = true;
  std::uint64_t compared = 0;
  archive.copy_content([&](std::uint64_t offset, std::string_view bytes) {
    is_same = is_same && offset >= compared && goes_on_with_zeros(*file, offset - compared) &&
              file->read(bytes.size()) == bytes;
    compared = offset + bytes.size();
  });
  return is_same && compared <= entry.size && goes_on_with_zeros(*file, entry.size - compared);
}

bool have_the_same_content(const std::string& path, const std::string& other) {
  const auto facts = facts_of(path);
  if (!facts || !is_file_of_size(other, facts->size)) return false;
  const auto first = FileReader::open(path);
  const auto second = FileReader::open(other);
  while (first && second) {
    const auto bytes = first->read(compared_at_once);
    if (!bytes || second->read(compared_at_once) != bytes) break;
    if (bytes->empty()) return true;
  }
  return false;
}

bool link_or_copy(const std::string& existing, const std::string& path, const FileStamp& stamp) {
  std::error_code failure;
  std::filesystem::create_hard_link(existing, path, failure);
  if (!failure) return true;
  const auto from = FileReader::open_untrusted(existing);
  const auto to = from ? NewFile::create(path) : nullptr;
  for (std::uint64_t size = 0; to;) {
    const auto bytes = from->read(compared_at_once);
    if (!bytes || !to->write(size, *bytes)) break;
    if (bytes->empty()) return to->finish(size, stamp);
    size += bytes->size();
  }
  return false;
}

}  // namespace holdfast
