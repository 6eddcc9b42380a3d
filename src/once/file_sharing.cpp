#include "once/file_sharing.h"

#include <fmt/core.h>

#include "base/text.h"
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

Error path_not_shared(const ResultStore& store, const std::string& path, const SharedFiles& files) {
  const std::string theirs =
      files.paths.empty() ? "" : " Its paths were " + quote(join(files.paths, ", ")) + ".";
  return files_unavailable(store,
                           fmt::format("The winner did not share the path {}.{}", quote(path), theirs));
}

Inspection refuse_secrets(const KnownSecrets& secrets) {
  return
      [&secrets, scanner = SecretScanner(secrets)](const std::string& name, std::string_view bytes) mutable {
        const auto secret = scanner.scan(bytes);
        if (!secret) return;
        throw Error(
            Fault::usage,
            fmt::format("No file was shared, because {} holds {}.", quote(secrets.hide_in(name)), *secret),
            fmt::format("Leave that file out of `path`. {}", secrets_need_a_store));
      };
}

}  // namespace

SharedFiles share_files(ResultStore& store, const SharedPaths& paths, const KnownSecrets& secrets,
                        const Pulse& pulse) {
  SpooledArchive archive;
  pack_files(paths, archive.start(pulse), store.is_private() ? Inspection() : refuse_secrets(secrets));
  const Source source = archive.finish();
  store.put_files(store.claim().id, source, pulse);
  return {store.claim().id, source.size, source.sha256, paths.patterns()};
}

std::size_t restore_files(ResultStore& store, const Result& result, const SharedPaths& paths,
                          const Pulse& pulse) {
  if (!result.files)
    throw files_unavailable(store, "The result has no files, since its winner was given no path.");
  if (const auto path = paths.first_beyond(result.files->paths); path && !result.files->paths.empty())
    throw path_not_shared(store, *path, *result.files);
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
  const Unpacked unpacked = unpack_files(source, paths, pulse);
  if (unpacked.missing_path) throw path_not_shared(store, *unpacked.missing_path, *result.files);
  return unpacked.count;
}

}  // namespace holdfast
