// What packing and unpacking both need in order to call libarchive.
#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <exception>
#include <memory>

#include "base/error.h"
#include "base/stream.h"
#include "base/text.h"

namespace holdfast {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;
using TarEntry = std::unique_ptr<archive_entry, void (*)(archive_entry*)>;

inline TarEntry new_tar_entry() { return {archive_entry_new(), archive_entry_free}; }

/// Shared files keep their modes, except for the set-user-id and set-group-id bits.
inline constexpr unsigned shared_mode_bits = 01777;

/// What each entry counts for besides its content, so that the limit on size also bounds their number.
inline constexpr std::uint64_t tar_header_bytes = 512;

/// The state of a callback that libarchive calls. An exception must not unwind through libarchive, so `run`
/// keeps it, and `check` throws it again once libarchive has returned.
template <typename Stream>
struct TarCallback {
  Stream stream;
  std::exception_ptr thrown;

  template <typename Work>
  static la_ssize_t run(void* self, Work work) {
    auto& callback = *static_cast<TarCallback*>(self);
    try {
      if (!callback.thrown) return static_cast<la_ssize_t>(work(callback.stream));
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

/// An archive that is written to a sink.
class ArchiveWriter {
public:
  explicit ArchiveWriter(Sink sink) : output_{std::move(sink)} {}
  ArchiveWriter(const ArchiveWriter&) = delete;
  ArchiveWriter& operator=(const ArchiveWriter&) = delete;

  /// Closing an archive pads an unfinished file to its full size, so the output first refuses any more bytes.
  ~ArchiveWriter() {
    output_.thrown = std::make_exception_ptr(std::exception());
    archive_write_close(get());
  }

  [[nodiscard]] archive* get() const { return handle_.get(); }

  /// For when its format has been chosen.
  void open() {
    check(archive_write_set_bytes_per_block(get(), 0));
    check(archive_write_open(get(), &output_, nullptr, write_out, nullptr));
  }

  void check(la_ssize_t status) const {
    output_.check(get(), status, "pack the files to share", "Check the free memory, and run it again.");
  }

private:
  static la_ssize_t write_out(archive* /*unused*/, void* output, const void* bytes, std::size_t size) {
    return TarCallback<Sink>::run(output, [&](const Sink& sink) {
      sink({static_cast<const char*>(bytes), size});
      return size;
    });
  }

  TarCallback<Sink> output_;
  Archive handle_{archive_write_new(), archive_write_free};
};

}  // namespace holdfast
