#include <fmt/core.h>

#include "base/text.h"
#include "net/trust.h"
#include "net/url.h"
#include "os/system.h"
#include "stores/sql/mysql_connection.h"

namespace holdfast {
namespace {

constexpr std::int64_t usual_mysql_port = 3306;

/// Each client has its own words for this. Of several options, the strictest counts.
MysqlTls wanted_mysql_tls(const StoreUrl& url) {
  std::optional<MysqlTls> wanted;
  for (const char* option : {"ssl-mode", "sslmode", "ssl", "tls"}) {
    const auto given = url.option(option);
    if (!given) continue;
    const auto is_among = [&](std::string_view words) {
      return std::ranges::count(split(words, " "), join(split(to_lower(*given), "-"), "_")) > 0;
    };
    MysqlTls mode = MysqlTls::off;
    if (is_among("required require true verify_ca verify_identity verify_full")) {
      mode = MysqlTls::verified;
    } else if (is_among("preferred prefer")) {
      mode = MysqlTls::if_offered;
    } else if (!is_among("disabled disable false")) {
      throw Error(Fault::usage, fmt::format("The store's option {} is {}.", option, quote(*given)),
                  "Write ssl-mode=required, which verifies the server, or preferred or disabled.");
    }
    wanted = std::max(mode, wanted.value_or(mode));
  }
  if (wanted != MysqlTls::off && (url.option("ssl-ca") || url.option("ssl-cert"))) return MysqlTls::verified;
  return wanted.value_or(MysqlTls::if_offered);
}

void read_mysql_address(std::string address, MysqlSettings& settings) {
  const auto colon = address.ends_with(']') ? address.npos : address.rfind(':');
  const auto port = colon == address.npos ? std::nullopt : parse_integer(address.substr(colon + 1));
  settings.port = static_cast<unsigned>(port.value_or(usual_mysql_port));
  address = address.substr(0, colon);
  settings.host = address.starts_with('[') ? address.substr(1, address.size() - 2) : address;
  if ((settings.host.empty() && settings.socket.empty()) || address.find_first_of(",(") != address.npos) {
    throw Error(Fault::usage, "A MySQL store needs one host.",
                "Write mysql://USER:PASSWORD@HOST:PORT/DATABASE, or add socket=PATH for a Unix socket.");
  }
}

}  // namespace

MysqlSettings read_mysql_settings(const StoreUrl& url) {
  const auto at = url.authority.find('@');
  const auto login = url.authority.substr(0, at == std::string::npos ? 0 : at);
  const auto colon = login.find(':');
  const auto password =
      colon == login.npos ? environment("MYSQL_PWD").value_or("") : url_unescape(login.substr(colon + 1));
  MysqlSettings settings{.socket = url.option("socket").value_or(""),
                         .user = url.option("user").value_or(url_unescape(login.substr(0, colon))),
                         .password = Secret(url.option("password").value_or(password)),
                         .database = url.path,
                         .tls = wanted_mysql_tls(url),
                         .certificate = url.option("ssl-cert").value_or(""),
                         .private_key = url.option("ssl-key").value_or("")};
  if (settings.tls == MysqlTls::verified)
    settings.authorities = url.option("ssl-ca").value_or(trusted_bundle_path().value_or(""));
  read_mysql_address(url.authority.substr(at + 1), settings);
  return settings;
}

}  // namespace holdfast
