#pragma once

#include <memory>
#include <string>

#include "stores/sql/server.h"

namespace holdfast {

/// A connection that keeps one session of the server to itself, as an advisory lock needs.
struct OwnSession {
  std::unique_ptr<SqlConnection> connection;
  SqlFacts facts;
};

/// Names the session for the hold `id`. Refuses a pooler that is seen to move clients between sessions.
OwnSession open_own_session(const SqlServer& server, const std::string& id, const std::string& who,
                            Deadline deadline);

Error pooler_refusal(const SqlServer& server);

}  // namespace holdfast
