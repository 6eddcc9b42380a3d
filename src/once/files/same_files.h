// Files that have, or are to have, the same content as others.
#pragma once

#include "once/files/archive_reader.h"

namespace holdfast {

/// Whether `path` is the same file, folder or link as the archive's latest entry, if links on the way are
/// followed.
bool is_the_same_as(const ArchiveEntry& entry, ArchiveReader& archive, const std::string& path);

bool have_the_same_content(const std::string& path, const std::string& other);

/// Makes a hard link, or a copy where the disk cannot have one. On failure it leaves the reason in `errno`.
[[nodiscard]] bool link_or_copy(const std::string& existing, const std::string& path, const FileStamp& stamp);

}  // namespace holdfast
