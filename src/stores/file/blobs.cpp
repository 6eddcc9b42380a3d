#include "stores/file/blobs.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "base/text.h"
#include "os/folder.h"
#include "os/posix/descriptor.h"
#include "os/system.h"
#include "stores/record_name.h"

namespace holdfast {
namespace {

/// One flush of everything at the end could block for longer than a lease.
constexpr std::uint64_t blob_flush_bytes = std::uint64_t{128} << 20;
constexpr std::size_t blob_block_bytes = std::size_t{64} << 10;

Error blob_failure(std::string_view verb, const std::string& path) {
  return system_failure(Fault::unusable, fmt::format("{} {}", verb, printable(path)),
                        "Check that the store's folder has room, and that you may use it.");
}

void fill_blob(const Descriptor& file, const std::string& path, const Source& source, const Pulse& pulse) {
  std::uint64_t unflushed = 0;
  const auto flush = [&] {
    if (fdatasync(file.get()) != 0) throw blob_failure("write", path);
    unflushed = 0;
  };
  const auto write = [&](std::string_view bytes) {
    if (!write_all(file.get(), bytes)) throw blob_failure("write", path);
    unflushed += bytes.size();
    if (unflushed >= blob_flush_bytes) flush();
  };
  copy_stream(source, write, pulse);
  flush();
}

class FileBlobs final : public BlobStore {
public:
  explicit FileBlobs(std::string folder) : folder_(std::move(folder)) {}

  // It needs no staging: nobody learns the id before the file is whole.
  void put(const BlobId& id, const Source& source, const Pulse& pulse) override {
    const std::string path = path_of(id);
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file) throw blob_failure("create", path);
    try {
      share_with_writers_of(folder_, file, path);
      fill_blob(file, path, source, pulse);
    } catch (...) {
      remove(id);
      throw;
    }
  }

  bool get(const BlobId& id, const Sink& sink, const Pulse& pulse) override {
    const std::string path = path_of(id);
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    if (!file && errno == ENOENT) return false;
    if (!file) throw blob_failure("open", path);
    for (;;) {
      const auto bytes = read_all(file.get(), blob_block_bytes - 1);
      if (!bytes) throw blob_failure("read", path);
      if (bytes->empty()) return true;
      sink(*bytes);
      pulse();
    }
  }

  void remove(const BlobId& id) override { unlink(path_of(id).c_str()); }

  [[nodiscard]] std::optional<std::string> folder() const override { return folder_; }

private:
  [[nodiscard]] std::string path_of(const BlobId& id) const { return folder_ + "/" + blob_file_name(id); }

  std::string folder_;
};

}  // namespace

std::unique_ptr<BlobStore> open_file_blobs(std::string folder) {
  return std::make_unique<FileBlobs>(std::move(folder));
}

}  // namespace holdfast
