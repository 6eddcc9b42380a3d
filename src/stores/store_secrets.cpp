#include "stores/store_secrets.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "net/url.h"
#include "stores/sql/dsn.h"

namespace holdfast {
namespace {

/// A service container's password is often a word such as "postgres", which the job's other text has too.
bool is_unlike_a_word(const std::string& password) {
  constexpr std::size_t shortest_masked_password = 8;
  return password.size() >= shortest_masked_password &&
         !std::ranges::all_of(password, [](unsigned char letter) { return std::islower(letter) != 0; });
}

bool names_a_place_or_user(const std::string& option) {
  return std::ranges::count(split("user username host hostaddr dbname database socket unixsocket", " "),
                            bare_word(option)) > 0;
}

void add_with_and_without_escapes(std::vector<std::string>& list, const std::string& typed) {
  const std::string plain = url_unescape(typed);
  for (const std::string& form : {typed, plain, url_escape(plain)}) {
    if (!form.empty() && std::ranges::count(list, form) == 0) list.push_back(form);
  }
}

}  // namespace

StoreSecrets find_store_secrets(std::string_view text) {
  const std::string as_url = url_of_dsn(text);
  std::string_view url = as_url;
  if (const auto slashes = url.find("://"); slashes < url.find('@')) url.remove_prefix(slashes + 3);
  // A password may have a raw ? or @, and an option's value an @.
  const auto at = url.substr(0, url.find('=', url.find('?'))).rfind('@');
  const std::string_view login = at == url.npos ? "" : url.substr(0, at);
  const std::string_view rest = url.substr(at + 1);
  const std::string place(rest.substr(0, rest.find('?')));
  const std::string user(login.substr(0, login.find(':')));
  std::string password(login.substr(std::min(user.size() + 1, login.size())));

  std::vector<std::string> parts = split_list(place, ":/,()[]");
  // A port is no secret, and as a number it would be hidden wherever it stands for something else.
  std::erase_if(parts, [](const std::string& part) { return parse_integer(part).has_value(); });
  parts.push_back(user);
  StoreSecrets secrets;
  for (const auto& [name, value] : parse_query(rest.substr(std::min(place.size() + 1, rest.size())))) {
    if (to_lower(name) == "password") password = url_escape(value);
    if (!names_a_place_or_user(name) || value.empty()) continue;
    for (const std::string& part : split_list(value, ",")) parts.push_back(url_escape(part));
    secrets.masks.push_back(format_query({{name, value}}));
  }
  // Without a password, the URL of a database may still be a secret. A folder's path may have an @, and
  // git@HOST is how everybody writes a remote.
  if (password.empty() && (user.empty() || user == "git" || user.find('/') != user.npos)) return {};

  // A user or database may be called holdfast, and hiding that word would garble the advice in messages.
  std::erase(parts, "holdfast");
  for (const std::string& part : parts) add_with_and_without_escapes(secrets.words, part);
  if (is_unlike_a_word(password)) add_with_and_without_escapes(secrets.masks, password);
  // The runner prints the saved state in a debug log, and the state has USER@HOST/DATABASE.
  if (!user.empty() && !place.empty()) secrets.masks.push_back(user + "@" + place);
  return secrets;
}

}  // namespace holdfast
