#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/runtime.h"

namespace holdfast {

/// While a file is being written, its name is its final name, then this mark, then a random number.
inline constexpr std::string_view staged_mark = ".staged-";

/// An empty file says that some writer has begun to replace a version. Its name is the final name, then this
/// mark, then that version's checksum.
inline constexpr std::string_view begun_mark = ".begun-";

struct FileContent {
  std::string bytes;
  /// The version changes whenever the bytes do, and is never empty.
  std::string version;
};

/// Small files that the processes of one machine replace by compare-and-swap.
///
/// No lock guards the swap, since a frozen process would hold it for ever. A writer stages its bytes in a
/// file of its own, deletes every rival's staged file, checks the version, and renames. Of two rivals, the
/// later to look either deletes the other's file, so that its rename fails, or finds the version already
/// changed.
///
/// Rivals can be found only by listing the folder, which may be large. So each writer, once it has staged,
/// tries to create the version's marker, and the one that succeeds skips the listing: any rival comes later,
/// and will delete this writer's file. The marker stays until the version is past, even if its maker fails.
class Folder {
public:
  Folder(std::string path, const Runtime& runtime) : path_(std::move(path)), runtime_(runtime) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path_of(const std::string& name) const;

  /// A folder that does not exist yet is empty.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::optional<FileContent> read(const std::string& name) const;

  /// Replaces the file if its version is `seen`, or creates it, and the folder, if `seen` is empty. Returns
  /// the new version once that would survive a power cut, or nothing if a rival came first. `bytes` must
  /// differ from all that the file has held before.
  [[nodiscard]] std::optional<std::string> replace(const std::string& name, std::string_view bytes,
                                                   const std::string& seen, Instant deadline) const;

  /// Deletes the file if its version is `seen`. A writer that has begun on that version fails. One that
  /// begins during this call may lose its write.
  [[nodiscard]] bool remove(const std::string& name, const std::string& seen) const;

private:
  [[nodiscard]] bool has_version(const std::string& name, const std::string& version) const;
  /// False if the version is no longer `seen`.
  [[nodiscard]] bool revoke_rivals(const std::string& name, const std::string& seen,
                                   const std::string& own_path) const;

  std::string path_;
  Runtime runtime_;
};

}  // namespace holdfast
