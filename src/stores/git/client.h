#pragma once

#include <map>
#include <string>

#include "stores/git/messages.h"
#include "stores/git/record_commit.h"
#include "stores/git/transport.h"

namespace holdfast::git {

struct RefListing {
  std::map<std::string, ObjectId> ids;
  StoreClockWatch::Reading time;

  [[nodiscard]] ObjectId id_of(const std::string& ref) const { return ids.contains(ref) ? ids.at(ref) : ""; }
};

/// A repository's refs, over one connection. Each call is one attempt.
class Client {
public:
  explicit Client(Transport transport) : transport_(std::move(transport)) {}

  [[nodiscard]] Client another_connection() const { return Client(transport_.another_connection()); }
  [[nodiscard]] const Repository& repository() const { return transport_.remote().repository; }
  /// It is known once a read has succeeded.
  [[nodiscard]] ObjectFormat format() const { return transport_.remote().format; }

  RefListing list(std::string_view prefix, Deadline deadline);
  RecordCommit fetch(const ObjectId& id, Deadline deadline);

  /// False if the ref did not have the old id. After a transient error, the update may have been applied.
  bool push(const RefUpdate& update, std::string_view pack, Deadline deadline);

  /// Asks the server that takes the pushes, by one that would change nothing.
  bool is_at(const std::string& ref, const ObjectId& id, Deadline deadline);

private:
  HttpReply ask_for_listing(std::string_view prefix, Deadline deadline);
  template <typename Reader>
  auto read_reply(Service service, Reader reader) const;

  Transport transport_;
};

}  // namespace holdfast::git
