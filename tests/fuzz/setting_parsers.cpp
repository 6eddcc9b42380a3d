// The parsers of what people bring from their applications and their machines.
#include <cstdlib>

#include "base/text.h"
#include "fuzz/expect.h"
#include "fuzz/parsers.h"
#include "github/hidden_words.h"
#include "net/proxy.h"
#include "stores/sql/dsn.h"
#include "stores/sql/framework_urls.h"
#include "stores/sql/tls_mode.h"
#include "stores/store_secrets.h"

namespace holdfast::testing {
namespace {

StoreUrl read_database_url(std::string_view text) {
  return translate_framework_url(parse_store_url(url_of_dsn(text)));
}

bool check_database_url(std::string_view input) {
  for (const char* form : {"ci:{1}@tcp(db)/app?{0}", "password={1} {0}"})
    expect_secret_kept(
        [&](auto secret) { read_database_url(fmt::format(fmt::runtime(form), input, secret)); });
  const StoreUrl typed = parse_store_url(url_of_dsn(input));
  const StoreUrl url = translate_framework_url(typed);
  // django-environ writes a socket's folder in front of the database, from where it moves to an option.
  const auto has_moved_to = [&](const char* option) {
    return !typed.option(option) && url.option(option).value_or("") + "/" + url.path == "/" + typed.path;
  };
  expect(url.authority == typed.authority &&
             (url.path == typed.path || has_moved_to("host") || has_moved_to("socket")),
         "a translation names the same database");
  expect(read_back([&] { return translate_framework_url(url); }).options == url.options,
         "a translation is final");
  const auto mode_in = [](const StoreUrl& one) {
    return tls_mode_named(one.option("sslmode").value_or(one.option("ssl-mode").value_or("")));
  };
  expect(mode_in(url) >= mode_in(typed), "a translation has no less TLS");
  return true;
}

bool check_store_secrets(std::string_view input) {
  const StoreSecrets secrets = find_store_secrets(input);
  const HiddenWords hidden(secrets.words);
  for (const std::string& word : secrets.words) expect(hidden.hide(word) == "***", "each part is hidden");
  for (const std::string& mask : secrets.masks) expect(mask.size() >= 3, "no mask is a letter or two");
  return !secrets.words.empty();
}

bool check_proxy_exceptions(std::string_view input) {
  setenv("no_proxy", std::string(input).c_str(), 1);
  const std::string exceptions = find_proxy_settings({.scheme = "https", .host = "store"}).exceptions;
  unsetenv("no_proxy");
  expect(exceptions.size() <= input.size(), "no exception is added");
  expect(exceptions != "*", "only a star itself stands for every host");
  return !exceptions.empty();
}

}  // namespace

std::vector<Parser> setting_parsers() {
  return {
      {"database_url",
       check_database_url,
       {"postgresql+asyncpg://ci:pw@db/app?ssl=require&schema=shop&pgbouncer=true&sslcert=ca.pem",
        "ci:p@ss@tcp(db:3306)/app?parseTime=true&tls=skip-verify&ssl_verify_cert=1", "ci@unix(/run/db)/app",
        "postgres://ci@//cloudsql/a/app", "host=db password='a b' sslmode=verify-ca TimeZone=UTC"}},
      {"store_secrets",
       check_store_secrets,
       {"postgres://ci:p%40ss@a:1,[::1]/app?host=/run", "mysql://db/x?user=a@b&password=longer-1"}},
      {"proxy_exceptions", check_proxy_exceptions, {"*.corp, a:443 b:1,[fd00::1]:443,10.0.0.0/8"}}};
}

}  // namespace holdfast::testing
