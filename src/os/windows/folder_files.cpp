#include "os/folder_files.h"

#include <fmt/core.h>

#include <cerrno>
#include <filesystem>

#include "base/text.h"
#include "os/file.h"
#include "os/windows/open_file.h"

namespace holdfast {
namespace {

class ClosedStagedFile final : public StagedFile {
public:
  explicit ClosedStagedFile(std::string path)
      : path_(std::move(path)), file_(open_file(path_, {.access = GENERIC_WRITE, .creation = CREATE_NEW})) {
    if (!file_) throw folder_failure("create", path_);
  }
  ClosedStagedFile(const ClosedStagedFile&) = delete;
  ClosedStagedFile& operator=(const ClosedStagedFile&) = delete;
  ~ClosedStagedFile() override { try_to_remove_stored_file(path_); }

  // A file's time and number can change when it is closed or renamed, so its bytes alone make its version.
  std::string fill(std::string_view bytes) override {
    const Handle file = std::move(file_);
    if (write_all(file.get(), bytes) && (FlushFileBuffers(file.get()) != 0 || note_failure())) return {};
    throw folder_failure("write", path_);
  }

  // A rename is two steps here: the file is opened, and its handle is given the new name. Nobody may delete
  // it between the two. So a rival's deletion either makes the opening fail, or has to wait for the rename.
  bool rename_to(const std::string& target) override {
    const auto rename = [&] {
      const Handle file = open_file(path_, {.access = DELETE,
                                            .flags = FILE_FLAG_WRITE_THROUGH,
                                            .sharing = FILE_SHARE_READ | FILE_SHARE_WRITE});
      // This process has just made the file, so it is denied only because it has been deleted.
      if (!file && errno == EACCES) errno = ENOENT;
      return file && rename_open_file(file, target);
    };
    if (while_in_use(rename)) return true;
    if (errno == ENOENT) return false;
    throw folder_failure("replace", target);
  }

private:
  std::string path_;
  Handle file_;
};

/// Writers take turns by a mutex, since a lock on the file would keep that open and so hold up the rename.
class WriterWithMutex final : public FolderWriter {
public:
  explicit WriterWithMutex(const std::string& target) {
    const auto name = fmt::format("holdfast-turn-{:x}", std::hash<std::string>{}(to_lower(target)));
    turn_ = Handle(CreateMutexA(nullptr, FALSE, name.c_str()));
  }
  WriterWithMutex(const WriterWithMutex&) = delete;
  WriterWithMutex& operator=(const WriterWithMutex&) = delete;
  ~WriterWithMutex() override { ReleaseMutex(turn_.get()); }

  bool take_turn() override { return WaitForSingleObject(turn_.get(), 0) != WAIT_TIMEOUT; }

  std::unique_ptr<StagedFile> stage(const std::string& path) override {
    return std::make_unique<ClosedStagedFile>(path);
  }

  // The rename was written through to the disk.
  bool flush() override { return true; }

private:
  Handle turn_;
};

}  // namespace

const char* const advice_on_folder_rights =
    "Choose a folder that you may write to. Users who share one all need the right to modify it and its "
    "files.";

std::optional<StoredFile> read_stored_file(const std::string& path, std::size_t limit) {
  const auto open = [&] {
    return open_file(path, {.access = GENERIC_READ, .flags = FILE_FLAG_OPEN_REPARSE_POINT});
  };
  Handle file = while_in_use(open);
  if (!file && errno == ENOENT) {
    // A file can seem to be missing in the instant in which it is replaced.
    Sleep(2);
    file = while_in_use(open);
  }
  if (!file && errno == ENOENT) return std::nullopt;
  if (file && is_link(file)) {
    errno = ELOOP;
  } else if (auto bytes = file ? read_up_to(file.get(), limit + 1) : std::nullopt) {
    return StoredFile{std::move(*bytes)};
  }
  throw folder_failure("read", path);
}

bool create_empty_file(const std::string& path) {
  if (while_in_use([&] { return open_file(path, {.access = GENERIC_WRITE, .creation = CREATE_NEW}); }))
    return true;
  if (errno == EEXIST) return false;
  throw folder_failure("create", path);
}

void remove_stored_file(const std::string& path) {
  if (!remove_file(path) && errno != ENOENT) throw folder_failure("remove", path);
}

void try_to_remove_stored_file(const std::string& path) { DeleteFileW(wide_path(path).c_str()); }

std::unique_ptr<FolderWriter> FolderWriter::open(const std::string& folder, const std::string& target,
                                                 bool /*is_new*/) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (!failure) return std::make_unique<WriterWithMutex>(target);
  errno = failure.default_error_condition().value();
  throw folder_failure("create the folder", folder);
}

}  // namespace holdfast
