// What the SQL cases say differently to each server.
#pragma once

#include <tuple>

#include "support/lock_client.h"
#include "support/sql_servers.h"
#include "support/text.h"

namespace holdfast::testing {

/// FNV-1a's published 32-bit value for "foobar". Its top bit is set, so a signed hash would differ.
inline constexpr const char* foobar_key = "3214735720";

struct OnPostgres {
  using Server = Postgres;
  /// dblock's calls.
  static std::string try_lock(const std::string& key) {
    return "SELECT pg_try_advisory_lock(" + key + ")::int";
  }
  static constexpr const char* count_waiters =
      "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";
  static constexpr const char* limit_statements =
      "ALTER ROLE locker SET statement_timeout = '1s'; ALTER ROLE locker SET lock_timeout = '1s'";
  static constexpr const char* lift_limits = "ALTER ROLE locker RESET ALL";
  static constexpr const char* demand_tls = "sslmode=require";
  static constexpr const char* authority_option = "sslrootcert";
  static constexpr const char* password_variable = "PGPASSWORD";
};

struct OnMariadb {
  using Server = Mariadb;
  static std::string try_lock(const std::string& key) { return "SELECT GET_LOCK('" + key + "', 0)"; }
  static constexpr const char* count_waiters =
      "SELECT count(*) FROM information_schema.processlist WHERE state = 'User lock'";
  static constexpr const char* limit_statements = "ALTER USER locker@'127.0.0.1' WITH MAX_STATEMENT_TIME 1";
  static constexpr const char* lift_limits = "ALTER USER locker@'127.0.0.1' WITH MAX_STATEMENT_TIME 0";
  static constexpr const char* demand_tls = "ssl-mode=REQUIRED";
  static constexpr const char* authority_option = "ssl-ca";
  static constexpr const char* password_variable = "MYSQL_PWD";
};

using SqlEngines = std::tuple<OnPostgres, OnMariadb>;

template <typename Engine>
struct SqlLocks {
  [[nodiscard]] bool has_waiters(int count) const {
    return eventually([&] { return database.query(Engine::count_waiters) == std::to_string(count); });
  }

  TestDatabase database = Engine::Server::shared().new_database();
  LockClient client{database.url()};
};

}  // namespace holdfast::testing
