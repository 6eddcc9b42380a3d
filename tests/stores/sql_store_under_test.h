#pragma once

#include "stores/conformance.h"
#include "support/sql_servers.h"

namespace holdfast::testing {

/// Advisory locks, which are taken away by ending their sessions.
class AdvisoryLocksUnderTest : public StoreUnderTest {
public:
  AdvisoryLocksUnderTest(TestDatabase database, std::string options, std::string ending_sessions)
      : database_(std::move(database)),
        options_(std::move(options)),
        ending_sessions_(std::move(ending_sessions)) {}

  LockClient client() const override { return LockClient(database_.url(options_)); }
  void revoke(Contender& /*holder*/) override { database_.query(ending_sessions_); }

private:
  TestDatabase database_;
  std::string options_;
  std::string ending_sessions_;
};

class SqlTableUnderTest : public StoreUnderTest {
public:
  explicit SqlTableUnderTest(TestDatabase database) : database_(std::move(database)) {}

  LockClient client() const override { return LockClient(database_.url("protocol=queue")); }

protected:
  TestDatabase database_;
};

}  // namespace holdfast::testing
