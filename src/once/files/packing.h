// Shared files travel as a tar archive in the pax format, compressed with zstd.
#pragma once

#include "base/runtime.h"
#include "base/stream.h"
#include "once/files/shared_paths.h"

namespace holdfast {

/// Each function may throw to end the packing.
struct PackingListener {
  /// If set, it is given an entry's name with each part of what is packed for it: first the name and any link
  /// target, then the content.
  std::function<void(const std::string& name, std::string_view bytes)> on_bytes;
  /// It is told of each step, in the units of `measure_files`.
  std::function<void(std::uint64_t bytes)> on_advance = [](std::uint64_t /*bytes*/) {};
  /// As in `WalkListener`.
  std::function<void(const std::string& name)> on_skipped = [](const std::string& /*name*/) {};
};

/// Throws a usage error if the files are over the limit.
void pack_files(const SharedPaths& paths, const Sink& archive, const PackingListener& listener,
                const Runtime& runtime);

/// How many bytes packing them has to get through, or 0 if they cannot be listed. It stops counting once it
/// is past `enough`.
std::uint64_t measure_files(const SharedPaths& paths, std::uint64_t enough = UINT64_MAX);

}  // namespace holdfast
