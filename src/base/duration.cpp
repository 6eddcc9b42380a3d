#include "base/duration.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "base/text.h"

namespace holdfast {
namespace {

struct Unit {
  std::string_view spellings;
  double microseconds;
};

constexpr std::array<Unit, 8> units{{
    {"ns nanosecond nanoseconds", 1e-3},
    {"us µs μs microsecond microseconds", 1},
    {"ms msec msecs millisecond milliseconds", 1e3},
    {"s sec secs second seconds", 1e6},
    {"m min mins minute minutes", 60e6},
    {"h hr hrs hour hours", 3600e6},
    {"d day days", 86400e6},
    {"w wk wks week weeks", 604800e6},
}};

constexpr std::string_view number_characters = "0123456789.";

std::optional<double> unit_length(std::string_view word) {
  for (const auto& unit : units) {
    const auto spellings = split(unit.spellings, " ");
    if (std::ranges::find(spellings, word) != spellings.end()) return unit.microseconds;
  }
  return std::nullopt;
}

// By hand because strtod follows the locale of a program that links the library.
std::optional<double> parse_decimal(std::string_view text) {
  if (text.empty() || text == "." || std::ranges::count(text, '.') > 1) return std::nullopt;
  double value = 0;
  double place = 1;
  bool in_fraction = false;
  for (const char digit : text) {
    if (digit == '.') {
      in_fraction = true;
    } else if (in_fraction) {
      place /= 10;
      value += (digit - '0') * place;
    } else {
      value = value * 10 + (digit - '0');
    }
  }
  return value;
}

std::string_view take_prefix(std::string_view& text, std::size_t length) {
  const auto prefix = text.substr(0, length);
  text = trim(text.substr(prefix.size()));
  return prefix;
}

}  // namespace

Duration parse_duration(std::string_view text, std::string_view option, BareNumber bare) {
  const auto refusal = [&](std::string_view reason) {
    return Error(Fault::usage, fmt::format("{} is {}, which {}.", option, quote(text), reason),
                 "Write a duration such as 90s, 15m, 1.5h or 1h30m.");
  };
  const std::string lower = to_lower(with_plain_spaces(text));
  std::string_view rest = trim(lower);
  if (rest.starts_with('-')) throw refusal("is negative");
  if (rest.find(',') != std::string_view::npos)
    throw refusal("has a comma, and that can be read in two ways");
  if (rest.starts_with('+')) rest.remove_prefix(1);

  double total = 0;
  bool first = true;
  do {
    const auto digits = take_prefix(rest, rest.find_first_not_of(number_characters));
    const auto number = parse_decimal(digits);
    if (!number) throw refusal("is not a duration");
    const auto word = trim(take_prefix(rest, rest.find_first_of(number_characters)));
    const bool needs_no_unit = first && rest.empty() && (bare == BareNumber::seconds || *number == 0);
    if (word.empty() && !needs_no_unit)
      throw refusal(fmt::format("has no unit after {}", shorten(digits, 20)));
    const auto length = unit_length(word.empty() ? "s" : word);
    if (!length) throw refusal(fmt::format("has the unknown unit {}", quote(word)));
    total += *number * *length;
    first = false;
  } while (!rest.empty());

  if (total > static_cast<double>(longest_duration.count())) throw refusal("is longer than 100 years");
  return Duration(std::llround(total));
}

std::string format_duration(Duration duration) {
  const auto milliseconds =
      std::max<long long>(std::chrono::round<std::chrono::milliseconds>(duration).count(), 0);
  if (milliseconds == 0) return "0s";
  if (milliseconds < 1000) return fmt::format("{}ms", milliseconds);
  const auto tenths = (milliseconds + 50) / 100;
  if (tenths < 100 && tenths % 10 != 0) return fmt::format("{}.{}s", tenths / 10, tenths % 10);

  const auto pair = [](long long large, char large_unit, long long small, char small_unit) {
    return small == 0 ? fmt::format("{}{}", large, large_unit)
                      : fmt::format("{}{} {}{}", large, large_unit, small, small_unit);
  };
  const auto seconds = (milliseconds + 500) / 1000;
  if (seconds < 60) return fmt::format("{}s", seconds);
  if (seconds < 3600) return pair(seconds / 60, 'm', seconds % 60, 's');
  if (seconds < 86400) return pair(seconds / 3600, 'h', seconds / 60 % 60, 'm');
  return pair(seconds / 86400, 'd', seconds / 3600 % 24, 'h');
}

}  // namespace holdfast
