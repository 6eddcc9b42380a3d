#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/asn1.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

namespace holdfast {
namespace {

bool is_continuation_byte(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

struct Character {
  /// Zero if the bytes are not UTF-8.
  std::size_t length;
  unsigned long code_point;
};

Character first_character(std::string_view text) {
  constexpr std::size_t longest_character = 4;
  unsigned long code_point = static_cast<unsigned char>(text.front());
  if (code_point < 0x80) return {1, code_point};
  const int length = UTF8_getc(reinterpret_cast<const unsigned char*>(text.data()),
                               static_cast<int>(std::min(text.size(), longest_character)), &code_point);
  return {static_cast<std::size_t>(std::max(length, 0)), code_point};
}

std::size_t character_length(std::string_view text) { return first_character(text).length; }

bool is_control_character(unsigned long code_point) {
  return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0);
}

/// These break a line, or change the direction in which the rest of it is shown.
bool rearranges_line(unsigned long code_point) {
  return code_point == 0x061c || code_point == 0x200e || code_point == 0x200f ||
         (code_point >= 0x2028 && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
}

std::string escape_byte(char byte) {
  if (byte == '\n') return "\\n";
  if (byte == '\r') return "\\r";
  if (byte == '\t') return "\\t";
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
}

/// How many bytes must be added, dropped, replaced or swapped with the next to turn one text into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  std::vector<std::size_t> above = row;
  for (std::size_t down = 1; down <= from.size(); ++down) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = down;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t by_replacing = above[at - 1] + (from[down - 1] == to[at - 1] ? 0 : 1);
      row[at] = std::min({by_replacing, above[at] + 1, row[at - 1] + 1});
      if (down > 1 && at > 1 && from[down - 1] == to[at - 2] && from[down - 2] == to[at - 1])
        row[at] = std::min(row[at], two_above[at - 2] + 1);
    }
  }
  return row.back();
}

bool is_within_a_slip(std::size_t distance, std::string_view typed) {
  return distance <= std::max<std::size_t>(typed.size() / 4, 1);
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (;;) {
    const auto end = text.find_first_of(separators);
    parts.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string> split_list(std::string_view text, std::string_view separators) {
  std::vector<std::string> items;
  for (const auto& part : split(text, separators)) {
    if (const auto item = trim(part); !item.empty()) items.emplace_back(item);
  }
  return items;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::vector<std::string> distinct(const std::vector<std::string>& texts) {
  std::vector<std::string> kept;
  for (const std::string& text : texts) {
    if (std::ranges::find(kept, text) == kept.end()) kept.push_back(text);
  }
  return kept;
}

std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  std::string plain(text);
  for (auto at = plain.find(no_break_space); at != plain.npos; at = plain.find(no_break_space, at))
    plain.replace(at, no_break_space.size(), " ");
  return plain;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<std::string> nearest_text(std::string_view typed, const std::vector<std::string>& candidates) {
  // One or two letters occur in too many candidates to say which one was meant.
  constexpr std::size_t shortest_part = 3;
  const std::string wanted = to_lower(typed);
  const auto remoteness = [&](const std::string& candidate) {
    const std::string other = to_lower(candidate);
    const std::size_t distance = edit_distance(wanted, other);
    const bool is_part = std::min(wanted.size(), other.size()) >= shortest_part &&
                         (other.find(wanted) != other.npos || wanted.find(other) != wanted.npos);
    return std::pair(!is_part && !is_within_a_slip(distance, wanted), distance);
  };
  if (candidates.empty()) return std::nullopt;
  return std::ranges::min(candidates, {}, remoteness);
}

std::string bare_word(std::string_view word) {
  std::string bare = to_lower(word);
  std::erase_if(bare, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  return bare;
}

std::optional<std::string> misspelt_word(std::string_view typed, const std::vector<std::string>& words) {
  const std::string wanted = bare_word(typed);
  const auto distance = [&](const std::string& word) { return edit_distance(wanted, bare_word(word)); };
  const auto nearest = std::ranges::min_element(words, {}, distance);
  if (nearest == words.end() || !is_within_a_slip(distance(*nearest), wanted)) return std::nullopt;
  return *nearest;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const auto length = character_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string force_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const auto length = character_length(text);
    valid += length == 0 ? "?" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

std::string shorten(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  constexpr std::string_view ellipsis = "...";
  if (limit < ellipsis.size()) return {};
  auto end = limit - ellipsis.size();
  while (end > 0 && is_continuation_byte(text[end])) --end;
  return std::string(text.substr(0, end)).append(ellipsis);
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [length, code_point] = first_character(text);
    if (length == 0 || is_control_character(code_point)) {
      shown += escape_byte(text[0]);
      text.remove_prefix(1);
      continue;
    }
    rearranges_line(code_point) ? shown.append(fmt::format("\\u{:04x}", code_point))
                                : shown.append(text, 0, length);
    text.remove_prefix(length);
  }
  return shown;
}

std::string quote(std::string_view text) { return fmt::format("\"{}\"", printable(shorten(text, 200))); }

std::string as_shell_word(std::string_view text) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
  if (!text.empty() && text.find_first_not_of(plain) == text.npos) return std::string(text);
  if (printable(text) == text) return fmt::format("'{}'", join(split(text, "'"), "'\\''"));
  return fmt::format("$'{}'", printable(join(split(join(split(text, "\\"), "\\\\"), "'"), "\\'")));
}

}  // namespace holdfast
