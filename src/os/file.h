// File operations that the standard library lacks. Its streams cannot refuse a link, choose a new file's
// permissions, or keep a file from the programs that another thread starts.
//
// A function that fails leaves the reason in `errno`, so that its caller can throw a `system_failure`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace holdfast {

class FileReader {
public:
  /// Returns null on failure.
  static std::unique_ptr<FileReader> open(const std::string& path);

  /// Opens a file that someone else may have replaced with anything. It fails if `path` is a link, and does
  /// not wait if it is a named pipe.
  static std::unique_ptr<FileReader> open_untrusted(const std::string& path);

  virtual ~FileReader() = default;

  /// Returns the next `count` bytes, or fewer if the file ends first. Returns nothing on failure.
  virtual std::optional<std::string> read(std::size_t count) = 0;

  /// Puts some of the bytes from `offset` on into `room`, and returns them. There are none at the end.
  virtual std::optional<std::string_view> read_at(std::uint64_t offset, std::span<char> room) = 0;
};

class FileWriter {
public:
  /// Creates a file that everyone who may write to its folder can read. Returns null on failure, which
  /// includes finding that `path` exists.
  static std::unique_ptr<FileWriter> create_shared(const std::string& path);

  /// Opens a file to add to its end. If it has to be created, only this user can read it. Returns null on
  /// failure.
  static std::unique_ptr<FileWriter> open_to_append(const std::string& path);

  virtual ~FileWriter() = default;

  /// Returns false on failure.
  [[nodiscard]] virtual bool write(std::string_view bytes) = 0;

  /// Waits until what was written would survive a power cut. Returns false on failure.
  [[nodiscard]] virtual bool flush() = 0;
};

/// Returns false on failure.
bool remove_file(const std::string& path);

/// Whether this user may read the file.
bool is_readable_file(const std::string& path);

/// Whether one of the folders in PATH has a program of that name that this user may run.
bool is_program_on_path(const std::string& program);

}  // namespace holdfast
