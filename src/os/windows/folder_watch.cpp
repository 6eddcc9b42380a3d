#include "os/folder_watch.h"

#include <array>
#include <map>

#include "os/paths.h"
#include "os/windows/open_file.h"
#include "os/windows/pending_io.h"

namespace holdfast {
namespace {

class DirectoryChanges final : public FolderWatch {
public:
  explicit DirectoryChanges(Handle folder) : folder_(std::move(folder)) {}

  std::unique_ptr<Event> changes_to(const std::string& name) override {
    return std::make_unique<NameChanged>(*this, changed_.try_emplace(name, true).first->second);
  }

  void reset(const std::string& name) override {
    take_changes();
    if (const auto file = changed_.find(name); file != changed_.end()) file->second = false;
  }

  /// False if the folder cannot be watched, or no longer. Its waiters then only poll.
  bool take_changes() {
    const auto start = [&](OVERLAPPED* operation) {
      return ReadDirectoryChangesW(folder_.get(), notices_.data(), sizeof notices_, FALSE,
                                   FILE_NOTIFY_CHANGE_FILE_NAME, nullptr, operation, nullptr);
    };
    while (is_watching_) {
      const auto state = reading_.advance(start);
      if (state == PendingIo::State::running) break;
      is_watching_ = state == PendingIo::State::done;
      note_notices(is_watching_ ? reading_.bytes() : 0);
    }
    return is_watching_;
  }

private:
  class NameChanged final : public Event {
  public:
    NameChanged(DirectoryChanges& watch, const bool& changed) : watch_(watch), changed_(changed) {}

    bool is_set() override {
      watch_.take_changes();
      return changed_;
    }
    [[nodiscard]] std::vector<WaitHandle> handles() const override {
      if (!watch_.is_watching_) return {};
      return {handle_of(watch_.reading_.event())};
    }

  private:
    DirectoryChanges& watch_;
    const bool& changed_;
  };

  /// No bytes mean that notices were lost.
  void note_notices(std::size_t bytes) {
    for (auto& [name, changed] : changed_) changed = changed || bytes == 0;
    for (std::size_t offset = 0; offset < bytes;) {
      const auto* notice = reinterpret_cast<const FILE_NOTIFY_INFORMATION*>(&notices_.at(offset));
      const auto name = narrow({notice->FileName, notice->FileNameLength / sizeof(wchar_t)});
      if (const auto file = changed_.find(name_from_disk(name)); file != changed_.end()) file->second = true;
      offset = notice->NextEntryOffset == 0 ? bytes : offset + notice->NextEntryOffset;
    }
  }

  Handle folder_;
  alignas(FILE_NOTIFY_INFORMATION) std::array<char, 16384> notices_{};
  PendingIo reading_{folder_.get()};
  bool is_watching_ = true;
  std::map<std::string, bool> changed_;
};

}  // namespace

std::unique_ptr<FolderWatch> FolderWatch::open(const std::string& path) {
  Handle folder = open_file(
      path, {.access = FILE_LIST_DIRECTORY, .flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OVERLAPPED});
  if (!folder) return nullptr;
  auto watch = std::make_unique<DirectoryChanges>(std::move(folder));
  if (!watch->take_changes()) return nullptr;
  return watch;
}

}  // namespace holdfast
