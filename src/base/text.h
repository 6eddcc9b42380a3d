#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);

/// Replaces the no-break spaces that word processors and chat programs put beside numbers.
std::string with_plain_spaces(std::string_view text);

/// Splits at any of `separators`, and keeps empty parts.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// Splits a list as people type it: parts are trimmed, and empty ones dropped.
std::vector<std::string> split_list(std::string_view text, std::string_view separators);

/// Each of `texts` once, in the order in which they first come.
std::vector<std::string> distinct(const std::vector<std::string>& texts);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// Decimal, with nothing before or after it but a minus sign.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// The candidate that `typed` was most likely meant to be, whatever the letter case. Those that differ by a
/// slip, contain it or are part of it come first. Nothing if there are no candidates.
std::optional<std::string> nearest_text(std::string_view typed, const std::vector<std::string>& candidates);

/// In lower case and without hyphens, underscores or spaces, so that `ssl_mode` and `sslMode` are one word.
std::string bare_word(std::string_view word);

/// The one of `words` that `typed` is a slip of the fingers for. Nothing if none is that near.
std::optional<std::string> misspelt_word(std::string_view typed, const std::vector<std::string>& words);

bool is_utf8(std::string_view text);

/// Replaces each byte that is not part of a UTF-8 character with `?`.
std::string force_utf8(std::string_view text);

/// At most `limit` bytes, cut between characters, and ending in "..." if it was cut.
std::string shorten(std::string_view text, std::size_t limit);

/// One line that cannot steer a terminal. Control characters, stray bytes and the marks that reverse text
/// become `\n`, `\x1b`, `\u202e` and so on.
std::string printable(std::string_view text);

/// Someone's text as it is shown inside a message: printable, shortened and in double quotes.
std::string quote(std::string_view text);

/// One printable word that a shell turns back into `text`, for a command that a message suggests.
std::string as_shell_word(std::string_view text);

}  // namespace holdfast
