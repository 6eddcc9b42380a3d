#include "once/file_sharing.h"

#include <fmt/core.h>

#include "base/text.h"
#include "net/digest.h"
#include "once/files/unpacking.h"
#include "once/outgoing_archive.h"

namespace holdfast {
namespace {

/// Takes the digest of an archive on the way, as it is read from its start.
class DigestedReading {
public:
  explicit DigestedReading(Source archive) : archive_(std::move(archive)) {}

  [[nodiscard]] Source source() {
    return {archive_.size, [this](std::uint64_t offset, std::span<char> room) {
              const std::size_t count = archive_.read(offset, room);
              if (offset == digested_) {
                digest_.add({room.data(), count});
                digested_ += count;
              }
              return count;
            }};
  }

  /// In hex. It reads whatever has not been read.
  const std::string& digest() {
    copy_stream(part_of(source(), digested_, archive_.size), [](std::string_view /*bytes*/) {});
    if (finished_.empty()) finished_ = to_hex(digest_.finish());
    return finished_;
  }

private:
  Source archive_;
  RunningDigest digest_{RunningDigest::Algorithm::sha256};
  std::uint64_t digested_ = 0;
  std::string finished_;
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

}  // namespace

SharedFiles share_files(ResultStore& store, const SharedPaths& paths, const KnownSecrets& secrets,
                        const Audience& audience, const Runtime& runtime) {
  SharedFiles files{.id = store.claim().id, .paths = paths.selection().texts()};
  OutgoingArchive archive(paths, secrets, store.is_private(), audience, runtime);
  // Most archives are one block, and if that cannot be packed the store need not hear of it.
  archive.block(0);
  store.put_files(
      files, [&](std::size_t number) { return archive.block(number); }, archive.upload_progress());
  files.size = archive.size();
  files.sha256 = archive.sha256();
  return files;
}

std::size_t restore_files(ResultStore& store, const Result& result, const SharedPaths& paths,
                          const Audience& audience, const Runtime& runtime) {
  if (!result.files)
    throw files_unavailable(store, "The result has no files, since its winner was given no path.");
  const SharedFiles& files = *result.files;
  const PathSelection shared(files.paths);
  const auto beyond = paths.selection().first_beyond(shared, [](std::size_t /*pattern*/) { return false; });
  if (beyond) throw path_not_shared(store, *beyond, files);
  const Error damaged = files_unavailable(store, "The stored files are not those that the winner shared.");
  const Error gone = files_unavailable(store, "The result's files have been evicted or deleted.");
  const auto [connect, timeout] = store.find_files(result, gone, audience.check_cancelled);

  ProgressMeter progress("Restoring the files", files.size, audience, runtime);
  Transfer transfer(timeout, progress, runtime);
  Download download({files.size, files.block_size.value_or(transfer_block_bytes), connect, damaged},
                    transfer);
  DigestedReading reading(download.source());
  const auto verify = [&] {
    if (reading.digest() != files.sha256) throw Error(damaged);
  };
  const Unpacked unpacked =
      unpack_files(reading.source(), paths, {shared, verify, progress.pulse()}, runtime);
  if (unpacked.missing_path) throw path_not_shared(store, *unpacked.missing_path, files);
  return unpacked.count;
}

}  // namespace holdfast
