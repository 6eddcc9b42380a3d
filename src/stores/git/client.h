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

  /// Gives `unknown` if the ref has moved but the server did not name that as its reason. After a transient
  /// error, the update may have been applied.
  WriteOutcome push(const RefUpdate& update, std::string_view pack, Deadline deadline);

private:
  HttpReply ask_for_listing(std::string_view prefix, Deadline deadline);
  template <typename Reader>
  auto read_reply(Reader reader) const;

  Transport transport_;
  int unclear_refusals_in_a_row_ = 0;
};

}  // namespace holdfast::git
