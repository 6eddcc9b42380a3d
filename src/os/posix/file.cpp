#include "os/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/text.h"
#include "os/posix/descriptor.h"
#include "os/posix/folder_writers.h"
#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {
namespace {

class OpenFile final : public FileReader, public FileWriter {
public:
  explicit OpenFile(Descriptor file) : file_(std::move(file)) {}

  [[nodiscard]] const Descriptor& descriptor() const { return file_; }

  std::optional<std::string> read(std::size_t count) override {
    // `read_all` goes one byte past the limit that it is given.
    return count == 0 ? std::string() : read_all(file_.get(), count - 1);
  }
  std::optional<std::string_view> read_at(std::uint64_t offset, std::span<char> room) override {
    const ssize_t count = pread(file_.get(), room.data(), room.size(), static_cast<off_t>(offset));
    if (count < 0) return std::nullopt;
    return std::string_view(room.data(), count);
  }
  bool write(std::string_view bytes) override { return write_all(file_.get(), bytes); }
  bool flush() override { return flush_file(file_); }

private:
  Descriptor file_;
};

std::unique_ptr<OpenFile> open_file_with(const std::string& path, int flags, mode_t mode = 0) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, mode));
  return file ? std::make_unique<OpenFile>(std::move(file)) : nullptr;
}

}  // namespace

std::unique_ptr<FileReader> FileReader::open(const std::string& path) {
  return open_file_with(path, O_RDONLY);
}

std::unique_ptr<FileReader> FileReader::open_untrusted(const std::string& path) {
  return open_file_with(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
}

std::unique_ptr<FileWriter> FileWriter::create_shared(const std::string& path) {
  auto file = open_file_with(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (!file || share_with_writers_of(std::filesystem::path(path).parent_path(), file->descriptor()))
    return file;
  const int cause = errno;
  unlink(path.c_str());
  errno = cause;
  return nullptr;
}

std::unique_ptr<FileWriter> FileWriter::open_to_append(const std::string& path) {
  return open_file_with(path, O_WRONLY | O_APPEND | O_CREAT, 0600);
}

bool remove_file(const std::string& path) { return unlink(path.c_str()) == 0; }

bool is_readable_file(const std::string& path) { return access(path.c_str(), R_OK) == 0; }

bool is_program_on_path(const std::string& program) {
  const auto has_it = [&](const std::string& folder) {
    return access((folder + "/" + program).c_str(), X_OK) == 0;
  };
  return std::ranges::any_of(split_list(environment("PATH").value_or(""), ":"), has_it);
}

}  // namespace holdfast
