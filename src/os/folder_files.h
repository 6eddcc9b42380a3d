// The steps of `Folder`'s compare-and-swap that each system does in its own way. They throw when they fail.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace holdfast {

/// The error for a failure to do `action` at `path` in a store's folder, with the reason in `errno`.
Error folder_failure(std::string_view action, const std::string& path);

/// What to do about a folder that may not be written to.
extern const char* const advice_on_folder_rights;

struct StoredFile {
  std::string bytes;
  /// What the system knows that tells it from earlier files at its path. It may be empty.
  std::string origin;
};

/// Reads to one byte past `limit` at most. Nothing if there is no such file. Another user of the folder may
/// have put anything there, so this neither follows a link nor waits on a pipe.
std::optional<StoredFile> read_stored_file(const std::string& path, std::size_t limit);

/// False if there is one already.
bool create_empty_file(const std::string& path);

/// One that is not there is no failure. Once this has returned, the file can no longer be renamed.
void remove_stored_file(const std::string& path);

/// Returns whether or not it has worked.
void try_to_remove_stored_file(const std::string& path);

/// A new file that all of a folder's writers may read. It is removed again unless it has been renamed.
class StagedFile {
public:
  virtual ~StagedFile() = default;

  /// Writes and flushes `bytes`, and gives the `origin` that the file will be read with.
  [[nodiscard]] virtual std::string fill(std::string_view bytes) = 0;

  /// In one step. Returns false if a rival writer has removed the file.
  [[nodiscard]] virtual bool rename_to(const std::string& target) = 0;
};

/// A folder in which one file is being replaced.
class FolderWriter {
public:
  /// Creates the folder if need be. `target` is the file's path, and `is_new` says that it should not exist.
  static std::unique_ptr<FolderWriter> open(const std::string& folder, const std::string& target,
                                            bool is_new);

  virtual ~FolderWriter() = default;

  /// Never blocks. False while another writer has its turn, which lasts until that writer is destroyed.
  [[nodiscard]] virtual bool take_turn() = 0;

  virtual std::unique_ptr<StagedFile> stage(const std::string& path) = 0;

  /// Waits until a rename would survive a power cut. Returns false on failure, with `errno` set.
  [[nodiscard]] virtual bool flush() = 0;
};

}  // namespace holdfast
