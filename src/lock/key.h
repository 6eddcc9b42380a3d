#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace holdfast {

/// What a holder needs to release a lock: `name.created.uuid.expires`, with times in milliseconds.
/// The name and the id identify the hold. The times are those of the grant, and a renewal outdates them.
struct Key {
  std::string name;
  StoreTime created;
  std::string id;
  StoreTime expires;

  bool operator==(const Key&) const = default;
};

/// The key of a hold that has not been granted yet. Nothing depends on its times, so any clock will do.
inline Key provisional_key(const std::string& name, const std::string& id, WallTime now) {
  return {name, as_store_time(now), id, as_store_time(now)};
}

std::vector<std::string> names_of(const std::vector<Key>& keys);

std::string format_key(const Key& key);

/// One key a line.
std::string format_keys(const std::vector<Key>& keys);

std::optional<Key> parse_key(std::string_view text);

/// Whether any line of `text` is a key.
bool has_a_key(std::string_view text);

/// The same, but a key that has been cut short or quoted counts too.
bool is_like_a_key(std::string_view text);

/// Throws a usage error with `fix` if `text` is nothing like a key, and so is probably a lock's name.
void refuse_name_as_key(std::string_view text, const std::string& fix);

/// Whether `keys` are for just these names, in any order.
bool are_for_names(const std::vector<Key>& keys, const std::vector<std::string>& names);

/// One key a line; none for blank text. Throws a usage error if any line is no key.
std::vector<Key> parse_keys(std::string_view text);

}  // namespace holdfast
