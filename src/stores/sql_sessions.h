// Who holds an advisory lock, and who waits for it. The server keeps nothing but session numbers, so each of
// our sessions says who it is in a comment on its statements, which PostgreSQL shows to the same role.
#pragma once

#include "lock/status.h"
#include "stores/sql_server.h"

namespace holdfast {

/// dblock's: the 32-bit FNV-1a hash. Clients that disagree on it do not exclude each other.
std::int64_t advisory_key_of(std::string_view name);

/// The comment. It fits in the 1,024 bytes that PostgreSQL keeps of a statement.
std::string session_comment(const std::string& name, const Party& party);

struct AdvisorySession {
  std::int64_t key;
  std::int64_t number;
  bool granted;
  /// The lock's name, if the session tells it.
  std::string name;
  Party party;
};

/// On one key, or on all.
std::vector<AdvisorySession> advisory_sessions(const SqlServer& server, SqlConnection& connection,
                                               std::optional<std::int64_t> key, Deadline deadline);

LockStatus advisory_status(const std::string& name, StoreTime now,
                           const std::vector<AdvisorySession>& sessions);

}  // namespace holdfast
