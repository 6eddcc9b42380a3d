// Who holds an advisory lock, and who waits for it. The server keeps nothing but session numbers, so each of
// our sessions says who it is in a comment on its statements, which PostgreSQL shows to the same role.
#pragma once

#include <map>

#include "lock/status.h"
#include "stores/sql/server.h"

namespace holdfast {

/// dblock's: the 32-bit FNV-1a hash. Clients that disagree on it do not exclude each other.
/// The name `advisory-key=N` has the key N.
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

/// The ids of holds, by the number of their session.
using HoldsBySession = std::map<std::int64_t, std::string>;

/// The sessions that the holds with these ids still have. Any role can see this much.
HoldsBySession sessions_of_holds(const SqlServer& server, SqlConnection& connection,
                                 const std::vector<std::string>& ids, Deadline deadline);

/// Ends the session of the hold `id`, from another. False if it had none.
bool end_session_of_hold(const SqlServer& server, SqlConnection& connection, const std::string& id,
                         Deadline deadline);

/// Gives each session that is of one of `holds` the id of that hold.
void recognise_holds(std::vector<AdvisorySession>& sessions, const HoldsBySession& holds);

LockStatus advisory_status(const std::string& name, StoreTime now,
                           const std::vector<AdvisorySession>& sessions);

}  // namespace holdfast
