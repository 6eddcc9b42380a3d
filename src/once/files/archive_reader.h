#pragma once

#include <optional>
#include <span>

#include "base/stream.h"
#include "once/files/tar_library.h"
#include "os/file_tree.h"

namespace holdfast {

struct ArchiveEntry {
  /// Relative, with no `..` and no final slash.
  std::string name;
  FileKind kind;
  FileStamp stamp;
  std::uint64_t size;
  bool has_holes;
  /// Of a symbolic link.
  std::string target;
  /// It is set for a hard link, which has no content of its own.
  std::optional<std::string> earlier_name;
};

/// Reads a tar archive, compressed with zstd or not at all. It throws at whatever Holdfast would not have
/// packed.
class ArchiveReader {
public:
  /// `before_blaming_it` may throw a better error for an archive that cannot be read. All three must outlive
  /// this object.
  ArchiveReader(const Source& archive, const Pulse& pulse, const std::function<void()>& before_blaming_it);

  /// Nothing at the end.
  std::optional<ArchiveEntry> next();

  // These two give the content of the latest entry.

  /// Holes are left out.
  void copy_content(const PlacedSink& sink);
  /// Fills `room` with the next bytes, which the entry must have.
  void read_content(std::span<char> room);

private:
  struct Input {
    const Source& archive;
    std::uint64_t offset;
    std::string room;
  };

  static la_ssize_t read_in(archive* handle, void* input, const void** bytes);
  [[nodiscard]] std::string plain_name(const char* stored) const;
  void check(la_ssize_t status) const;
  [[noreturn]] void refuse(const std::string& problem) const;

  TarCallback<Input> input_;
  const Pulse& pulse_;
  const std::function<void()>& before_blaming_it_;
  std::uint64_t counted_ = 0;
  Archive tar_{archive_read_new(), archive_read_free};
};

inline constexpr const char* foreign_archive = "Holdfast did not write this archive. Use another key.";

}  // namespace holdfast
