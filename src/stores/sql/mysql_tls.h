#pragma once

#include <mysql.h>

#include "stores/sql/mysql_connection.h"

namespace holdfast {

/// Sets up TLS for the login that `handle` makes on this thread while it lives. Without TLS it allows only
/// the login methods that do not send the password itself.
class MysqlTlsSetup {
public:
  MysqlTlsSetup(MYSQL* handle, const MysqlSettings& settings, Deadline deadline);
  MysqlTlsSetup(const MysqlTlsSetup&) = delete;
  MysqlTlsSetup& operator=(const MysqlTlsSetup&) = delete;
  ~MysqlTlsSetup();

  /// After the login: whether TLS was wanted and offered, and is not in use.
  [[nodiscard]] bool missed_offer() const;

private:
  static int wait_for_io(my_socket socket, my_bool is_read, int timeout);
  void use_tls(bool on);

  MYSQL* handle_;
  Deadline deadline_;
  bool follows_offer_ = false;
};

}  // namespace holdfast
