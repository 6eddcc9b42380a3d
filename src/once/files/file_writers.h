#pragma once

#include <vector>

#include "once/files/archive_reader.h"
#include "once/files/staging.h"
#include "once/transfer/side_tasks.h"

namespace holdfast {

/// Writes an archive's files. Creating many small ones takes the system longer than all else, so those are
/// written in batches by several tasks.
class FileWriters {
public:
  FileWriters(const Staging& staging, const Pulse& pulse, const Runtime& runtime);

  /// `entry` is the latest of `archive`.
  void write(ArchiveReader& archive, ArchiveEntry entry, std::string path);

  /// Returns once all are written.
  void finish();

private:
  struct Batch {
    std::vector<std::pair<ArchiveEntry, std::string>> files;
    /// Of all the files, one after another.
    std::string contents;
  };

  void hand_over_batch();
  void write_batch(const Batch& batch) const;

  const Staging& staging_;
  Batch batch_;
  SideTasks tasks_;
};

}  // namespace holdfast
