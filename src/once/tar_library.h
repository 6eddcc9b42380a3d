// What packing and unpacking both need in order to call libarchive.
#pragma once

#include <archive.h>
#include <fmt/core.h>

#include <exception>
#include <memory>

#include "base/error.h"
#include "base/text.h"

namespace holdfast {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

/// Not set-user-id or set-group-id.
constexpr mode_t shared_mode_bits = 01777;

/// Carries an exception past libarchive, which it must not unwind.
template <typename Stream>
struct TarCallback {
  const Stream& stream;
  std::uint64_t offset = 0;
  std::exception_ptr thrown;

  template <typename Work>
  static la_ssize_t run(void* self, Work work) {
    auto& callback = *static_cast<TarCallback*>(self);
    try {
      if (!callback.thrown) return static_cast<la_ssize_t>(work(callback));
    } catch (...) {
      callback.thrown = std::current_exception();
    }
    return ARCHIVE_FATAL;
  }

  void check(archive* handle, la_ssize_t status, std::string_view action, const char* fix) const {
    if (thrown) std::rethrow_exception(thrown);
    if (status >= ARCHIVE_OK) return;
    const char* reason = archive_error_string(handle);
    throw Error(
        Fault::unusable,
        fmt::format("Could not {}: {}.", action, printable(reason != nullptr ? reason : "it is damaged")),
        fix);
  }
};

}  // namespace holdfast
