#include "stores/file/blobs.h"

#include <fmt/core.h>

#include <cerrno>

#include "base/text.h"
#include "os/file.h"
#include "os/full_disk.h"
#include "os/paths.h"
#include "os/system.h"
#include "stores/record_name.h"

namespace holdfast {
namespace {

constexpr std::size_t blob_block_bytes = std::size_t{256} << 10;

Error blob_failure(std::string_view verb, const std::string& path) {
  if (const auto full = failure_for_lack_of_space(verb, path)) return *full;
  return system_failure(Fault::unusable, fmt::format("{} {}", verb, printable(path)),
                        "Check the store's folder, and that you may use it.");
}

void fill_blob(FileWriter& file, const std::string& path, const Source& source, const Pulse& pulse) {
  const auto write = [&](std::string_view bytes) {
    if (!file.write(bytes)) throw blob_failure("write", path);
  };
  copy_stream(source, write, pulse);
  if (!file.flush()) throw blob_failure("write", path);
}

class FileBlobs final : public BlobStore {
public:
  explicit FileBlobs(std::string folder) : folder_(std::move(folder)) {}

  // The file is written under its final name, since no reader learns the id until the file is complete.
  void put(const BlobId& id, const Source& source, const Pulse& pulse) override {
    const std::string path = path_of(id);
    auto file = FileWriter::create_shared(path);
    if (!file) throw blob_failure("create", path);
    try {
      fill_blob(*file, path, source, pulse);
    } catch (...) {
      file.reset();
      remove_file(path);
      throw;
    }
  }

  bool get(const BlobId& id, const ByteRange& range, const PlacedSink& sink, const Pulse& pulse) override {
    const std::string path = path_of(id);
    const auto file = FileReader::open_untrusted(path);
    if (!file && errno == ENOENT) return false;
    if (!file) throw blob_failure("open", path);
    std::string room(blob_block_bytes, '\0');
    for (std::uint64_t offset = range.start; offset < range.end.value_or(UINT64_MAX); pulse()) {
      const auto bytes = file->read_at(offset, room);
      if (!bytes) throw blob_failure("read", path);
      if (bytes->empty()) break;
      sink(offset, *bytes);
      offset += bytes->size();
    }
    return true;
  }

  void remove(const BlobId& id) override {
    const std::string path = path_of(id);
    if (!remove_file(path) && errno != ENOENT) throw blob_failure("remove", path);
  }

  [[nodiscard]] std::unique_ptr<BlobStore> another_connection() const override {
    return open_file_blobs(folder_);
  }

  [[nodiscard]] std::optional<std::string> folder() const override { return folder_; }

private:
  [[nodiscard]] std::string path_of(const BlobId& id) const {
    return folder_ + "/" + name_on_disk(blob_file_name(id));
  }

  std::string folder_;
};

}  // namespace

std::unique_ptr<BlobStore> open_file_blobs(std::string folder) {
  return std::make_unique<FileBlobs>(std::move(folder));
}

}  // namespace holdfast
