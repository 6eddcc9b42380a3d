#include "os/windows/text/wildcards.h"

#include <array>
#include <cctype>
#include <optional>
#include <tuple>
#include <utility>

namespace holdfast::windows {
namespace {

const std::array<std::pair<std::string_view, int (*)(int)>, 12> character_classes{{
    {"[:alnum:]", ::isalnum},
    {"[:alpha:]", ::isalpha},
    {"[:blank:]", ::isblank},
    {"[:cntrl:]", ::iscntrl},
    {"[:digit:]", ::isdigit},
    {"[:graph:]", ::isgraph},
    {"[:lower:]", ::islower},
    {"[:print:]", ::isprint},
    {"[:punct:]", ::ispunct},
    {"[:space:]", ::isspace},
    {"[:upper:]", ::isupper},
    {"[:xdigit:]", ::isxdigit},
}};

// Each of these removes what it reads from the start of `pattern`, which must not be empty.

unsigned char take_character(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern.front() == '\\') pattern.remove_prefix(1);
  const auto character = static_cast<unsigned char>(pattern.front());
  pattern.remove_prefix(1);
  return character;
}

/// One class, range or character between brackets.
bool take_member(std::string_view& pattern, unsigned char character) {
  for (const auto& [name, has] : character_classes) {
    if (!pattern.starts_with(name)) continue;
    pattern.remove_prefix(name.size());
    return has(character) != 0;
  }
  const unsigned char first = take_character(pattern);
  if (pattern.size() < 2 || pattern[0] != '-' || pattern[1] == ']') return character == first;
  pattern.remove_prefix(1);
  return take_character(pattern) >= character && character >= first;
}

/// Nothing, with nothing removed, if the bracket is never closed.
std::optional<bool> take_set(std::string_view& pattern, unsigned char character) {
  std::string_view rest = pattern.substr(1);
  const bool is_negated = rest.starts_with('!') || rest.starts_with('^');
  rest.remove_prefix(is_negated ? 1 : 0);
  bool is_member = false;
  // A bracket that comes first is a member.
  while (!rest.empty()) {
    is_member = take_member(rest, character) || is_member;
    if (!rest.starts_with(']')) continue;
    pattern = rest.substr(1);
    return is_member != is_negated;
  }
  return std::nullopt;
}

bool take_one(std::string_view& pattern, unsigned char character) {
  if (pattern == "\\") return false;
  if (const auto is_in_set = pattern.starts_with('[') ? take_set(pattern, character) : std::nullopt)
    return *is_in_set;
  const bool is_any = pattern.starts_with('?');
  return take_character(pattern) == character || is_any;
}

}  // namespace

bool matches_wildcards(std::string_view pattern, std::string_view name) {
  // What follows the latest star, and the part of the name that the star has not taken.
  std::optional<std::pair<std::string_view, std::string_view>> star;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      star = {pattern, name};
    } else if (!pattern.empty() && take_one(pattern, static_cast<unsigned char>(name.front()))) {
      name.remove_prefix(1);
    } else if (star) {
      star->second.remove_prefix(1);
      std::tie(pattern, name) = *star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == pattern.npos;
}

}  // namespace holdfast::windows
