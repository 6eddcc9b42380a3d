#pragma once

#include <sys/sysctl.h>

#include <cstdint>
#include <optional>

namespace holdfast {

/// The process's `ProcessEntry::start_time`. Nothing if it is gone.
std::optional<std::int64_t> start_time_of(const kinfo_proc& process);

}  // namespace holdfast
