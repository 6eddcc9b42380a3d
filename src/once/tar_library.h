// What packing and unpacking both need in order to call libarchive.
#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <exception>
#include <memory>

#include "base/error.h"
#include "base/text.h"

namespace holdfast {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

inline bool is_of_a_shared_kind(archive_entry* entry) {
  const auto type = archive_entry_filetype(entry);
  return archive_entry_hardlink(entry) == nullptr &&
         (type == AE_IFREG || type == AE_IFDIR || type == AE_IFLNK);
}

/// Shared files keep their modes, except for the set-user-id and set-group-id bits.
inline void drop_set_id_bits(archive_entry* entry) {
  archive_entry_set_perm(entry, archive_entry_perm(entry) & 01777);
}

/// The state of a callback that libarchive calls. An exception must not unwind through libarchive, so `run`
/// keeps it, and `check` throws it again once libarchive has returned.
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
