// What a write tells those who listen for it. Any role that can connect may listen and notify on any channel,
// so the new record is encrypted and signed with a key that only those who know the previous one can make.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lock/record_store.h"

namespace holdfast {

/// A row's version is a hash of its record, so no write succeeds on the version of a false announcement.
Version row_version(std::string_view bytes);

/// The payload for a write that replaces the version `seen`. It is empty if the record does not fit.
std::string announce(std::string_view bytes, const Version& seen);

/// The record in `payload`, if that is of a write that replaced the version `known`.
std::optional<std::string> read_announcement(std::string_view payload, const Version& known);

}  // namespace holdfast
