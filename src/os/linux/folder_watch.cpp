#include "os/folder_watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>

namespace holdfast {

class FolderWatch::FileChanged final : public Event {
public:
  FileChanged(FolderWatch& watch, const bool& changed) : watch_(watch), changed_(changed) {}

  bool is_set() override {
    watch_.drain();
    return changed_;
  }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {watch_.notifications_.handle()}; }

private:
  FolderWatch& watch_;
  const bool& changed_;
};

std::unique_ptr<FolderWatch> FolderWatch::open(const std::string& path) {
  Descriptor notifications(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (!notifications || inotify_add_watch(notifications.get(), path.c_str(), IN_MOVE | IN_DELETE) < 0)
    return nullptr;
  return std::make_unique<FolderWatch>(std::move(notifications));
}

std::unique_ptr<Event> FolderWatch::changes_to(const std::string& name) {
  return std::make_unique<FileChanged>(*this, changed_.try_emplace(name, true).first->second);
}

void FolderWatch::reset(const std::string& name) {
  drain();
  if (const auto file = changed_.find(name); file != changed_.end()) file->second = false;
}

void FolderWatch::drain() {
  alignas(inotify_event) std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(notifications_.get(), block.data(), block.size())) > 0;) {
    for (const char* next = block.data(); next < block.data() + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(next);
      // An event without a name says that others were lost, or that the folder is gone.
      for (auto& [name, changed] : changed_) changed = changed || event->len == 0 || name == event->name;
      next += sizeof(inotify_event) + event->len;
    }
  }
}

}  // namespace holdfast
