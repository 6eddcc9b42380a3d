// POSIX cannot watch a folder, so a task examines the files that somebody waits for.
#include "os/folder_watch.h"

#include <unistd.h>

#include <map>
#include <mutex>
#include <tuple>

#include "os/macos/repeating_task.h"
#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr Duration watched_file_poll = 10ms;

/// A change that leaves all of these the same is missed, and is then found at the waiter's next look.
using FileState = std::tuple<ino_t, off_t, time_t, long>;

FileState state_of(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return {};
  const timespec changed = time_of_last_change(status);
  return {status.st_ino, status.st_size, changed.tv_sec, changed.tv_nsec};
}

class PollingWatch final : public FolderWatch {
public:
  explicit PollingWatch(std::string path) : path_(std::move(path)) {}

  std::unique_ptr<Event> changes_to(const std::string& name) override {
    const std::lock_guard lock(mutex_);
    return std::make_unique<FileChanged>(*this, name, files_[name]);
  }

  void reset(const std::string& name) override {
    const std::lock_guard lock(mutex_);
    if (const auto file = files_.find(name); file != files_.end()) {
      file->second.at_reset = state_of(path_ + "/" + name);
      file->second.has_changed = false;
    }
  }

private:
  struct WatchedFile {
    FileState at_reset;
    bool has_changed = true;
  };

  class FileChanged final : public Event {
  public:
    FileChanged(PollingWatch& watch, std::string name, WatchedFile& file)
        : watch_(watch), name_(std::move(name)), file_(file) {}

    bool is_set() override {
      const std::lock_guard lock(watch_.mutex_);
      watch_.wakeup_->clear();
      return watch_.has_changed(name_, file_);
    }
    [[nodiscard]] std::vector<WaitHandle> handles() const override { return watch_.wakeup_->handles(); }

  private:
    PollingWatch& watch_;
    std::string name_;
    WatchedFile& file_;
  };

  bool has_changed(const std::string& name, WatchedFile& file) const {
    file.has_changed = file.has_changed || state_of(path_ + "/" + name) != file.at_reset;
    return file.has_changed;
  }

  Duration wake_for_new_changes() {
    const std::lock_guard lock(mutex_);
    for (auto& [name, file] : files_) {
      if (!file.has_changed && has_changed(name, file)) wakeup_->set();
    }
    return watched_file_poll;
  }

  std::string path_;
  std::mutex mutex_;
  std::map<std::string, WatchedFile> files_;
  std::unique_ptr<Flag> wakeup_ = new_system_flag();
  RepeatingTask task_{watched_file_poll, [this] { return wake_for_new_changes(); }};
};

}  // namespace

std::unique_ptr<FolderWatch> FolderWatch::open(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0) return nullptr;
  try {
    return std::make_unique<PollingWatch>(path);
  } catch (const Error&) {
    // At the limit on files or threads, the waiter does without.
    return nullptr;
  }
}

}  // namespace holdfast
