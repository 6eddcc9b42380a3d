#include "stores/sql/own_session.h"

#include <fmt/core.h>

namespace holdfast {
namespace {

constexpr int pooler_probes = 3;

/// Such a pooler gives our idle session to another client, or gives us another session.
void refuse_transaction_pooler(const SqlServer& server, const OwnSession& own, Deadline deadline) {
  const auto other = server.connect(deadline);
  for (int probe = 0; probe < pooler_probes; ++probe) {
    if (ask_facts(server, *other, deadline).session == own.facts.session ||
        ask_facts(server, *own.connection, deadline).session != own.facts.session)
      throw pooler_refusal(server);
  }
}

}  // namespace

OwnSession open_own_session(const SqlServer& server, const std::string& id, const std::string& who,
                            Deadline deadline) {
  OwnSession own{server.connect(deadline)};
  // First, because a proxy that pins clients to sessions does so at this statement.
  own.connection->run(server.name_session(id, who), deadline);
  own.facts = ask_facts(server, *own.connection, deadline);
  if (!own.connection->is_direct(own.facts.session)) refuse_transaction_pooler(server, own, deadline);
  return own;
}

Error pooler_refusal(const SqlServer& server) {
  return {
      Fault::unusable,
      fmt::format("{} is a pooler that moves clients between sessions, as PgBouncer does in transaction "
                  "mode. Two holders could get an advisory lock there.",
                  server.label),
      "If dblock or a caller with protocol=classic takes this lock, connect directly or in session mode.\n  "
      "Otherwise give the store's URL this option, which still excludes callers on the plain URL:\n  "
      "protocol=queue"};
}

}  // namespace holdfast
