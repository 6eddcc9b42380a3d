#include "lock/key.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "net/url.h"

namespace holdfast {
namespace {

bool is_uuid(std::string_view text) {
  constexpr std::string_view shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(text, shape, [](char given, char wanted) {
    return wanted == '-' ? given == '-'
                         : std::string_view("0123456789abcdef").find(given) != std::string::npos;
  });
}

std::optional<StoreTime> parse_key_time(std::string_view text) {
  const auto milliseconds = parse_integer(text);
  if (!milliseconds || text.starts_with('-') || text.size() > 15) return std::nullopt;
  return StoreTime(std::chrono::milliseconds(*milliseconds));
}

}  // namespace

std::vector<std::string> names_of(const std::vector<Key>& keys) {
  std::vector<std::string> names(keys.size());
  std::ranges::transform(keys, names.begin(), &Key::name);
  return names;
}

bool are_for_names(const std::vector<Key>& keys, const std::vector<std::string>& names) {
  return std::ranges::is_permutation(distinct(names_of(keys)), distinct(names));
}

std::string format_key(const Key& key) {
  return fmt::format("{}.{}.{}.{}", key.name, to_milliseconds(key.created.time_since_epoch()), key.id,
                     to_milliseconds(key.expires.time_since_epoch()));
}

std::string format_keys(const std::vector<Key>& keys) {
  std::vector<std::string> lines(keys.size());
  std::ranges::transform(keys, lines.begin(), format_key);
  return join(lines, "\n");
}

std::optional<Key> parse_key(std::string_view text) {
  // From the right, since a name may have dots of its own.
  auto parts = split(text, ".");
  if (parts.size() < 4) return std::nullopt;
  const auto tail = parts.end() - 3;
  const auto created = parse_key_time(tail[0]);
  const std::string id = std::move(tail[1]);
  const auto expires = parse_key_time(tail[2]);
  parts.erase(tail, parts.end());
  const std::string name = join(parts, ".");
  if (!created || !expires || !is_uuid(id)) return std::nullopt;
  if (name.empty() || name.size() > limits::name_bytes || !is_utf8(name)) return std::nullopt;
  return Key{name, *created, id, *expires};
}

bool has_a_key(std::string_view text) {
  return std::ranges::any_of(split_list(text, "\r\n"),
                             [](const auto& line) { return parse_key(line).has_value(); });
}

bool is_like_a_key(std::string_view text) {
  // Even a key that has been cut short or quoted has one of its times.
  const auto is_time = [](const std::string& part) { return part.size() > 10 && parse_key_time(part); };
  return std::ranges::any_of(split(text, "."), is_time) || has_a_key(text);
}

void refuse_name_as_key(std::string_view text, const std::string& fix) {
  if (trim(text).empty() || is_like_a_key(text)) return;
  throw Error(
      Fault::usage,
      fmt::format("{} is not a lock's key, so nothing was changed.", quote(redact_if_url(trim(text)))), fix);
}

std::vector<Key> parse_keys(std::string_view text) {
  std::vector<Key> keys;
  for (const auto& line : split_list(text, "\r\n")) {
    const auto key = parse_key(line);
    if (!key) {
      throw Error(
          Fault::usage, fmt::format("{} is not a lock's key, so nothing was changed.", quote(line)),
          "Pass the key that `acquire` gave, whole and unquoted. Its form is name.created.uuid.expires.");
    }
    if (std::ranges::find(keys, *key) == keys.end()) keys.push_back(*key);
    if (keys.size() > limits::names) {
      throw Error(Fault::usage,
                  fmt::format("More than {} keys were given, which is the limit.", limits::names),
                  "Pass them in several calls.");
    }
  }
  return keys;
}

}  // namespace holdfast
