#pragma once

#include "net/digest.h"
#include "once/files/shared_paths.h"
#include "once/secrets.h"
#include "once/transfer/side_tasks.h"
#include "once/transfer/upload.h"
#include "os/spool_file.h"

namespace holdfast {

/// The winner's archive, which a task of its own packs into a temporary file while its blocks are uploaded.
class OutgoingArchive {
public:
  /// `paths` and `secrets` must outlive it.
  OutgoingArchive(const SharedPaths& paths, const KnownSecrets& secrets, bool may_hold_secrets,
                  const Audience& audience, const Runtime& runtime);

  /// As `Blocks`. It throws if the packing has failed.
  std::optional<Source> block(std::size_t number);

  /// Until the packing is over, its pulse shows how that goes instead.
  [[nodiscard]] ProgressMeter& upload_progress() { return uploading_; }

  // These two are for when the last block has been given.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::string sha256() { return to_hex(digest_.finish()); }

private:
  void pack(const SharedPaths& paths, const KnownSecrets& secrets, bool may_hold_secrets, const Pulse& pulse);

  Runtime runtime_;
  SpoolFile file_;
  RunningDigest digest_{RunningDigest::Algorithm::sha256};
  std::atomic<std::uint64_t> size_ = 0;
  std::atomic<bool> is_packed_ = false;
  ProgressMeter packing_;
  ProgressMeter uploading_;
  /// It comes last, so that its task has ended before the rest is destroyed.
  SideTasks packer_;
};

}  // namespace holdfast
