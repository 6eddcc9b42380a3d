#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace holdfast {

/// A temporary file with no name, so that it is gone however the process ends.
class SpoolFile {
public:
  SpoolFile();
  ~SpoolFile();

  [[nodiscard]] std::uint64_t size() const { return size_; }

  void append(std::string_view bytes);
  void clear();

  /// Returns some of the bytes from `offset` on, or none at the end. They stay valid until the next call.
  std::string_view read(std::uint64_t offset);

private:
  struct Handle;

  std::unique_ptr<Handle> handle_;
  std::uint64_t size_ = 0;
  std::string block_;
};

}  // namespace holdfast
