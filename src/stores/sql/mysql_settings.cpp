#include <fmt/core.h>

#include "base/text.h"
#include "net/trust.h"
#include "net/url.h"
#include "os/system.h"
#include "stores/sql/mysql_connection.h"

namespace holdfast {
namespace {

constexpr unsigned usual_mysql_port = 3306;

/// Each MySQL client has its own option and values for TLS. If a URL has several, the strictest counts.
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

UrlAuthority read_mysql_authority(const StoreUrl& url) {
  std::string text = url.authority;
  // A URL that names a socket may leave out the host, but libcurl insists on one.
  const std::size_t host_start = text.find('@') + 1;
  if (url.option("socket") && (host_start == text.size() || text[host_start] == ':'))
    text.insert(host_start, "localhost");
  if (auto authority = parse_url_authority(text)) return std::move(*authority);
  throw Error(Fault::usage, "A MySQL store needs one host.",
              "Write mysql://USER:PASSWORD@HOST:PORT/DATABASE, or add socket=PATH for a Unix socket.");
}

}  // namespace

MysqlSettings read_mysql_settings(const StoreUrl& url) {
  const UrlAuthority authority = read_mysql_authority(url);
  const std::string password = authority.password.value_or(environment("MYSQL_PWD").value_or(""));
  MysqlSettings settings{.host = authority.host,
                         .port = authority.port.value_or(usual_mysql_port),
                         .socket = url.option("socket").value_or(""),
                         .user = url.option("user").value_or(authority.user),
                         .password = Secret(url.option("password").value_or(password)),
                         .database = url.path,
                         .tls = wanted_mysql_tls(url),
                         .certificate = url.option("ssl-cert").value_or(""),
                         .private_key = url.option("ssl-key").value_or("")};
  if (settings.tls == MysqlTls::verified)
    settings.authorities = url.option("ssl-ca").value_or(trusted_bundle_path().value_or(""));
  return settings;
}

}  // namespace holdfast
