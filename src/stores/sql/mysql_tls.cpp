// The library has no safe way to say "TLS if it is offered". Told to use TLS without verifying, it goes on in
// plain text where the server offers none, and MySQL's usual login method then sends the password as it is.
// So Holdfast looks at the server's greeting first, from the hook that the library calls while it connects.
#include "stores/sql/mysql_tls.h"

#include <cerrno>

#include "os/socket_peek.h"
#include "os/system.h"
#include "os/tcp_socket.h"
#include "stores/sql/mysql_greeting.h"

namespace holdfast {
namespace {

/// The list leaves out mysql_clear_password and dialog (MariaDB's method for PAM), which send the password as
/// it is.
constexpr const char* logins_that_hide_the_password =
    "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519,parsec,auth_gssapi_client,"
    "mysql_old_password";

/// The library passes no pointer of ours to the hook, so the hook finds its setup here.
thread_local MysqlTlsSetup* setup_on_this_thread = nullptr;

bool greeting_offers_tls(SocketHandle socket, Instant deadline) {
  const std::size_t length = mysql_greeting_bytes(peek_at_socket(socket, mysql_header_bytes, deadline));
  return length > 0 && mysql_greeting_offers_tls(peek_at_socket(socket, length, deadline));
}

}  // namespace

MysqlTlsSetup::MysqlTlsSetup(MYSQL* handle, const MysqlSettings& settings, Instant deadline)
    : handle_(handle), deadline_(deadline) {
  const my_bool verify = settings.tls == MysqlTls::verified ? 1 : 0;
  mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify);
  if (verify != 0) {
    mysql_ssl_set(handle, null_if_empty(settings.private_key), null_if_empty(settings.certificate),
                  null_if_empty(settings.authorities), nullptr, nullptr);
    use_tls(true);
  } else if (settings.socket.empty()) {
    // Only TCP needs this protection. What passes through a Unix socket stays on the machine.
    use_tls(false);
    follows_offer_ = settings.tls == MysqlTls::if_offered;
  }
  if (!follows_offer_) return;
  setup_on_this_thread = this;
  mysql_optionsv(handle, MARIADB_OPT_IO_WAIT, &wait_for_io);
}

MysqlTlsSetup::~MysqlTlsSetup() {
  mysql_options(handle_, MARIADB_OPT_IO_WAIT, nullptr);
  setup_on_this_thread = nullptr;
}

bool MysqlTlsSetup::missed_offer() const {
  return follows_offer_ && (handle_->server_capabilities & CLIENT_SSL) != 0 &&
         mysql_get_ssl_cipher(handle_) == nullptr;
}

int MysqlTlsSetup::wait_for_io(my_socket number, my_bool is_read, int /*timeout*/) {
  MysqlTlsSetup& setup = *setup_on_this_thread;
  const auto socket = static_cast<SocketHandle>(number);
  bool ready =
      wait_for_socket(socket, is_read != 0 ? SocketReady::to_read : SocketReady::to_write, setup.deadline_);
  // Before the greeting, the library waits to write only in order to learn that it has connected. That
  // happens once for each address that it tries, and is the moment to look at the greeting.
  if (ready && is_read == 0 && mysql_get_server_info(setup.handle_) == nullptr) {
    setup.use_tls(greeting_offers_tls(socket, setup.deadline_));
    // If the deadline has passed, the greeting may not have been seen, so the login must not go on.
    ready = real_clock().now() < setup.deadline_;
  }
  if (!ready) errno = ETIMEDOUT;
  return ready ? 1 : 0;
}

void MysqlTlsSetup::use_tls(bool on) {
  const my_bool enforce = on ? 1 : 0;
  mysql_options(handle_, MYSQL_OPT_SSL_ENFORCE, &enforce);
  mysql_options(handle_, MARIADB_OPT_RESTRICTED_AUTH, on ? nullptr : logins_that_hide_the_password);
}

}  // namespace holdfast
