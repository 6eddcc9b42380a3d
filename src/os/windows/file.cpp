#include "os/file.h"

#include "os/windows/open_file.h"
#include "os/windows/program_search.h"
#include "os/windows/this_user.h"

namespace holdfast {
namespace {

class OpenFile final : public FileReader, public FileWriter {
public:
  explicit OpenFile(Handle file) : file_(std::move(file)) {}

  static std::unique_ptr<OpenFile> of(Handle file) {
    return file ? std::make_unique<OpenFile>(std::move(file)) : nullptr;
  }

  std::optional<std::string> read(std::size_t count) override { return read_up_to(file_.get(), count); }
  std::optional<std::string_view> read_at(std::uint64_t offset, std::span<char> room) override {
    const auto count = read_some(file_.get(), room, offset);
    if (!count) return std::nullopt;
    return std::string_view(room.data(), *count);
  }
  bool write(std::string_view bytes) override { return write_all(file_.get(), bytes); }
  bool flush() override { return FlushFileBuffers(file_.get()) != 0 || note_failure(); }

private:
  Handle file_;
};

}  // namespace

std::unique_ptr<FileReader> FileReader::open(const std::string& path) {
  return OpenFile::of(open_file(path, {.access = GENERIC_READ}));
}

std::unique_ptr<FileReader> FileReader::open_untrusted(const std::string& path) {
  return OpenFile::of(open_untrusted_file(path));
}

// A new file takes its rights from its folder.
std::unique_ptr<FileWriter> FileWriter::create_shared(const std::string& path) {
  return OpenFile::of(open_file(path, {.access = GENERIC_WRITE, .creation = CREATE_NEW}));
}

std::unique_ptr<FileWriter> FileWriter::open_to_append(const std::string& path) {
  const Opening how{.access = FILE_APPEND_DATA, .creation = OPEN_ALWAYS, .rights = for_this_user_only()};
  return OpenFile::of(while_in_use([&] { return open_file(path, how); }));
}

bool remove_file(const std::string& path) {
  return while_in_use([&] { return DeleteFileW(wide_path(path).c_str()) != 0 || note_failure(); });
}

bool is_readable_file(const std::string& path) { return FileReader::open(path) != nullptr; }

bool is_program_on_path(const std::string& program) { return find_program({{program}}).has_value(); }

}  // namespace holdfast
