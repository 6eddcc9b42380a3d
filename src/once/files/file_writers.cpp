#include "once/files/file_writers.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace holdfast {
namespace {

constexpr std::size_t batch_bytes = std::size_t{1} << 20;
constexpr std::size_t files_in_a_batch = 128;
constexpr unsigned most_file_writers = 4;

}  // namespace

FileWriters::FileWriters(const Staging& staging, const Pulse& pulse, const Runtime& runtime)
    : staging_(staging),
      tasks_(std::clamp(std::thread::hardware_concurrency(), 1U, most_file_writers), pulse, runtime) {}

void FileWriters::write(ArchiveReader& archive, ArchiveEntry entry, std::string path) {
  if (entry.size > batch_bytes || entry.has_holes) {
    const auto file = NewFile::create(path);
    if (!file) throw staging_.failure(entry.name);
    archive.copy_content([&](std::uint64_t offset, std::string_view bytes) {
      if (!file->write(offset, bytes)) throw staging_.failure(entry.name);
    });
    if (!file->finish(entry.size, entry.stamp)) throw staging_.failure(entry.name);
    return;
  }
  if (batch_.contents.size() + entry.size > batch_bytes || batch_.files.size() == files_in_a_batch)
    hand_over_batch();
  batch_.contents.reserve(batch_bytes);
  batch_.contents.resize(batch_.contents.size() + entry.size);
  archive.read_content(std::span(batch_.contents).last(entry.size));
  batch_.files.emplace_back(std::move(entry), std::move(path));
}

void FileWriters::finish() {
  write_batch(std::exchange(batch_, {}));
  tasks_.wait_for_all();
}

void FileWriters::hand_over_batch() {
  tasks_.start([this, batch = std::exchange(batch_, {})](std::size_t /*place*/, const Pulse& /*pulse*/) {
    write_batch(batch);
  });
}

void FileWriters::write_batch(const Batch& batch) const {
  std::string_view contents = batch.contents;
  for (const auto& [entry, path] : batch.files) {
    const auto file = NewFile::create(path);
    if (!file || !file->write(0, contents.substr(0, entry.size)) || !file->finish(entry.size, entry.stamp))
      throw staging_.failure(entry.name);
    contents.remove_prefix(entry.size);
  }
}

}  // namespace holdfast
