#include <fmt/core.h>
#include <libpq-fe.h>

#include <filesystem>

#include "base/text.h"
#include "net/trust.h"
#include "net/url.h"
#include "os/system.h"
#include "stores/sql/postgres_connection.h"

namespace holdfast {
namespace {

/// Returns nothing if libpq refuses the URL. libpq's reason is dropped, because it may quote a password.
std::optional<PostgresSettings> parse_with_libpq(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (!options) return std::nullopt;
  PostgresSettings settings;
  for (const auto* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) settings.emplace(option->keyword, option->val);
  }
  return settings;
}

QueryParameters libpq_options(const StoreUrl& url) {
  QueryParameters options;
  for (const auto& [name, value] : url.options) {
    if (name == "protocol" || name == "table") continue;
    options.emplace_back(name, value);
    if (parse_with_libpq("postgresql://?" + format_query({options.back()}))) continue;
    throw Error(Fault::usage, fmt::format("The {} store has no option {}.", url.scheme, quote(name)),
                "Leave it out, or use protocol, table or one of libpq's, such as sslmode and sslrootcert.");
  }
  return options;
}

std::string setting_or_variable(const PostgresSettings& settings, const char* keyword, const char* variable) {
  const auto found = settings.find(keyword);
  return found != settings.end() ? found->second.reveal() : environment(variable).value_or("");
}

/// Makes a request for TLS verify the server. Left to itself, libpq accepts any certificate under `require`,
/// and does not use the system's certificate authorities.
void verify_tls_if_asked_for(PostgresSettings& settings) {
  const auto mode = setting_or_variable(settings, "sslmode", "PGSSLMODE");
  const auto roots = setting_or_variable(settings, "sslrootcert", "PGSSLROOTCERT");
  const bool asked_for = mode == "require" || mode.starts_with("verify-") || (mode.empty() && !roots.empty());
  if (!asked_for) return;
  const auto usual_roots = environment("HOME").value_or("") + "/.postgresql/root.crt";
  std::error_code failure;
  const bool public_roots =
      roots == "system" || (roots.empty() && !std::filesystem::exists(usual_roots, failure));
  if (public_roots) settings["sslrootcert"] = Secret(trusted_bundle_path().value_or(usual_roots));
  // Anyone can get a certificate from a public authority, so with those the name must match.
  if (public_roots || mode != "verify-ca") settings["sslmode"] = Secret("verify-full");
}

}  // namespace

bool has_tls_turned_off(const PostgresSettings& settings) {
  return setting_or_variable(settings, "sslmode", "PGSSLMODE") == "disable";
}

PostgresSettings read_postgres_settings(const StoreUrl& url) {
  auto settings = parse_with_libpq(fmt::format("postgresql://{}/{}?{}", url.authority, url_escape(url.path),
                                               format_query(libpq_options(url))));
  if (!settings) {
    throw Error(Fault::usage, "The store's URL is not a PostgreSQL connection URL.",
                "Write postgres://USER:PASSWORD@HOST:PORT/DATABASE. In the password, write % as %25.");
  }
  verify_tls_if_asked_for(*settings);
  if (setting_or_variable(*settings, "host", "PGHOST").find(',') != std::string::npos)
    settings->try_emplace("target_session_attrs", "read-write");
  settings->try_emplace("fallback_application_name", "holdfast");
  // A waiter sends nothing, and would not notice for hours that its server has vanished.
  settings->try_emplace("keepalives_idle", "10");
  settings->try_emplace("keepalives_interval", "10");
  // This turns conversion off, so that names and records keep their bytes whatever the database's encoding.
  (*settings)["client_encoding"] = Secret("SQL_ASCII");
  return *settings;
}

}  // namespace holdfast
