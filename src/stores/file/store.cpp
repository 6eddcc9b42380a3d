#include "stores/file/store.h"

#include <algorithm>

#include "lock/listing.h"
#include "net/url.h"
#include "os/folder.h"
#include "os/folder_watch.h"
#include "os/paths.h"
#include "stores/file/blobs.h"
#include "stores/record_name.h"

namespace holdfast {
namespace {

class FileStore final : public RecordStore {
public:
  FileStore(std::string path, const Runtime& runtime)
      : folder_(std::move(path), runtime), runtime_(runtime) {}

  [[nodiscard]] std::unique_ptr<RecordStore> another_connection() const override {
    return std::make_unique<FileStore>(folder_.path(), runtime_);
  }

  Snapshot read(const RecordId& id, const Snapshot& /*known*/, Deadline /*deadline*/) override {
    const auto name = record_file_name(id);
    if (watch_) watch_->reset(name);
    return read_file(name);
  }

  WriteResult write(const RecordId& id, std::string_view bytes, const Version& seen,
                    Deadline deadline) override {
    const auto version =
        folder_.replace(record_file_name(id), bytes, seen, deadline.of_request(runtime_.clock.now()));
    return {version ? WriteOutcome::applied : WriteOutcome::conflict, version.value_or("")};
  }

  bool remove(const RecordId& id, const Version& seen, Deadline /*deadline*/) override {
    return folder_.remove(record_file_name(id), seen);
  }

  void for_each(RecordKind kind, Listing& listing,
                const std::function<void(const Snapshot&)>& visit) override {
    auto names = listing.request([&](Deadline) { return folder_.names(); });
    std::ranges::sort(names);
    for (const auto& name : names) {
      if (!name.ends_with(record_suffix(kind))) continue;
      Snapshot snapshot;
      listing.read_one([&] { snapshot = listing.request([&](Deadline) { return read_file(name); }); });
      snapshot.name = name_of_file(kind, name);
      snapshot.location = folder_.path_of(name);
      if (snapshot.bytes) visit(snapshot);
      listing.count_read();
    }
  }

  [[nodiscard]] std::string locate(const RecordId& id) const override {
    return folder_.path_of(record_file_name(id));
  }

  [[nodiscard]] StorePace pace() const override { return {.is_remote = false, .connections = 1}; }

  std::unique_ptr<Event> watch(const RecordId& id) override {
    if (!watch_) watch_ = FolderWatch::open(folder_.path());
    return watch_ ? watch_->changes_to(record_file_name(id)) : nullptr;
  }

private:
  Snapshot read_file(const std::string& name) {
    // The store is on this machine, so this machine's clock is the store's.
    const StoreTime now = as_store_time(runtime_.clock.wall());
    auto content = folder_.read(name);
    if (!content) return {.now = now};
    return {.bytes = std::move(content->bytes), .version = std::move(content->version), .now = now};
  }

  Folder folder_;
  Runtime runtime_;
  /// It is opened only once somebody waits, since a user may have few watches, and closing one takes
  /// milliseconds.
  std::unique_ptr<FolderWatch> watch_;
};

}  // namespace

StoreParts open_file_store(const StoreUrl& url, const StoreSettings& /*settings*/, const Runtime& runtime) {
  const auto path = path_of_file_url(url.authority, url.path);
  return {.label = file_url_of(path),
          .records = std::make_unique<FileStore>(path, runtime),
          .blobs = open_file_blobs(path)};
}

std::string file_url_of(const std::string& path) {
  // A Windows path starts with its drive, whose colon stays legible.
  const auto root = std::min(path.find('/'), path.size());
  return (root == 0 ? "file://" : "file:///") + path.substr(0, root) + url_escape_path(path.substr(root));
}

bool is_store_file_name(std::string_view name) {
  const auto mark = name.rfind('@');
  if (mark == 0 || mark == name.npos) return false;
  const auto end = std::min(name.find(staged_mark, mark), name.find(begun_mark, mark));
  const std::string_view suffix = name.substr(mark, end - mark);
  return suffix == record_suffix(RecordKind::lock) || suffix == record_suffix(RecordKind::result) ||
         suffix == "@result-files";
}

}  // namespace holdfast
