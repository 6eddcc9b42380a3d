#include "os/folder_watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <map>

#include "os/posix/descriptor.h"

namespace holdfast {
namespace {

class InotifyWatch final : public FolderWatch {
public:
  explicit InotifyWatch(Descriptor notifications) : notifications_(std::move(notifications)) {}

  std::unique_ptr<Event> changes_to(const std::string& name) override {
    return std::make_unique<FileChanged>(*this, changed_.try_emplace(name, true).first->second);
  }

  void reset(const std::string& name) override {
    drain();
    if (const auto file = changed_.find(name); file != changed_.end()) file->second = false;
  }

private:
  class FileChanged final : public Event {
  public:
    FileChanged(InotifyWatch& watch, const bool& changed) : watch_(watch), changed_(changed) {}

    bool is_set() override {
      watch_.drain();
      return changed_;
    }
    [[nodiscard]] std::vector<WaitHandle> handles() const override {
      return {watch_.notifications_.handle()};
    }

  private:
    InotifyWatch& watch_;
    const bool& changed_;
  };

  void drain() {
    alignas(inotify_event) std::array<char, 4096> block{};
    for (ssize_t size = 0; (size = read(notifications_.get(), block.data(), block.size())) > 0;) {
      for (const char* next = block.data(); next < block.data() + size;) {
        const auto* event = reinterpret_cast<const inotify_event*>(next);
        // An event without a name says that other events were lost, or that the folder is gone.
        for (auto& [name, changed] : changed_) changed = changed || event->len == 0 || name == event->name;
        next += sizeof(inotify_event) + event->len;
      }
    }
  }

  Descriptor notifications_;
  std::map<std::string, bool> changed_;
};

}  // namespace

std::unique_ptr<FolderWatch> FolderWatch::open(const std::string& path) {
  Descriptor notifications(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (!notifications || inotify_add_watch(notifications.get(), path.c_str(), IN_MOVE | IN_DELETE) < 0)
    return nullptr;
  return std::make_unique<InotifyWatch>(std::move(notifications));
}

}  // namespace holdfast
