#include "frontend/file_sharing.h"

#include <fmt/core.h>

#include "net/digest.h"
#include "once/tar.h"
#include "os/spool_file.h"

namespace holdfast {
namespace {

class SpooledArchive {
public:
  /// Drops what it had.
  Sink start(const Pulse& pulse) {
    file_.clear();
    digest_ = RunningDigest(RunningDigest::Algorithm::sha256);
    return [this, &pulse](std::string_view bytes) {
      file_.append(bytes);
      digest_.add(bytes);
      pulse();
    };
  }

  [[nodiscard]] std::uint64_t size() const { return file_.size(); }

  Source finish() {
    return {file_.size(), to_hex(digest_.finish()),
            [this](std::uint64_t offset) { return file_.read(offset); }};
  }

private:
  SpoolFile file_;
  RunningDigest digest_{RunningDigest::Algorithm::sha256};
};

Error files_unavailable(const ResultStore& store, const std::string& cause) {
  return {Fault::unusable, cause,
          fmt::format("The script succeeded, so it is not run again under this key. Use another key, or to "
                      "run it again delete {}.",
                      store.what_keeps_a_success())};
}

}  // namespace

SharedFiles share_files(ResultStore& store, const SharedPaths& paths, const Pulse& pulse) {
  SpooledArchive archive;
  pack_files(paths, archive.start(pulse));
  const Source source = archive.finish();
  store.put_files(store.claim().id, source, pulse);
  return {store.claim().id, source.size, source.sha256};
}

std::size_t restore_files(ResultStore& store, const Result& result, const SharedPaths& paths,
                          const Pulse& pulse) {
  if (!result.files)
    throw files_unavailable(store, "The result has no files, since its winner was given no path.");
  const auto damaged = [&] {
    return files_unavailable(store, "The stored files are not those that the winner shared.");
  };
  SpooledArchive archive;
  const Pulse bounded = [&] {
    if (archive.size() > std::min(result.files->size, limits::shared_bytes)) throw damaged();
    pulse();
  };
  if (!store.get_files(result, [&] { return archive.start(bounded); }, pulse)) {
    throw files_unavailable(store, "The result's files have been evicted or deleted.");
  }
  const Source source = archive.finish();
  if (source.sha256 != result.files->sha256) throw damaged();
  const std::size_t count = unpack_files(source, paths, pulse);
  if (count == 0) throw files_unavailable(store, "The winner shared other paths than these.");
  return count;
}

}  // namespace holdfast
