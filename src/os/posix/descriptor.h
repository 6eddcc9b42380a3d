#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/event.h"

namespace holdfast {

inline WaitHandle handle_of(int descriptor) { return static_cast<WaitHandle>(descriptor); }
inline int descriptor_of(WaitHandle handle) { return static_cast<int>(handle); }

/// Owns a file descriptor.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] WaitHandle handle() const { return handle_of(number_); }
  explicit operator bool() const { return number_ >= 0; }

  /// Leaves closing it to the caller.
  int release() { return std::exchange(number_, -1); }

private:
  int number_ = -1;
};

/// Both ends close on exec.
struct Pipe {
  Pipe();
  Descriptor read_end;
  Descriptor write_end;
};

/// False on failure, with `errno` set.
bool write_all(int descriptor, std::string_view bytes);
bool write_all_at(int descriptor, std::uint64_t offset, std::string_view bytes);

/// Reads to the end, or to one byte past `limit`. Nothing on failure, with `errno` set.
std::optional<std::string> read_all(int descriptor, std::size_t limit);

}  // namespace holdfast
