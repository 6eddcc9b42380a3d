// How a record is kept in a repository. This is a stored format: clients that disagree on it do not exclude
// each other. These functions do no I/O.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lock/record_store.h"
#include "stores/git/objects.h"

namespace holdfast::git {

/// GitHub recommends no larger object, and each write leaves one behind until the host prunes it.
inline constexpr std::size_t largest_record = 1'000'000;

/// `refs/holdfast/locks/` or `refs/holdfast/results/`.
std::string_view ref_folder(RecordKind kind);

/// The folder, a few letters of the name for people, and the name's SHA-256. Git refuses many names as they
/// are, and some file systems take two of them for one.
std::string ref_of(const RecordId& id);

struct RecordCommit {
  /// It is one above that of the commit that this replaces, so a read that lags shows a lower one.
  std::int64_t serial = 0;
  std::string bytes;
};

/// The commit, and then its tree and its one file, `record.json`. It has no parent, so that earlier versions
/// can be pruned.
std::vector<Object> objects_of(const RecordCommit& record, WallTime now, ObjectFormat format);

/// Throws `DamagedReply` unless `pack` has the objects that `id` stands for. A commit that is not a record's
/// gives no bytes, which no record has.
RecordCommit unpack_record(std::string_view pack, const ObjectId& id, ObjectFormat format);

}  // namespace holdfast::git
