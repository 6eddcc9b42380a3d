#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace holdfast {

/// A temporary file with no name, so that it is gone however the process ends. Any task may read and write.
class SpoolFile {
public:
  SpoolFile();
  ~SpoolFile();

  void write(std::uint64_t offset, std::string_view bytes) const;

  /// As `Source::read`.
  [[nodiscard]] std::size_t read(std::uint64_t offset, std::span<char> room) const;

private:
  struct Handle;

  std::unique_ptr<Handle> handle_;
};

}  // namespace holdfast
