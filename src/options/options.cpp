#include "options/options.h"

#include <fmt/core.h>

#include "base/date_and_time.h"
#include "base/error.h"
#include "base/text.h"

namespace holdfast {

void Options::set(const std::string& name, const std::string& value) {
  if (!trim(value).empty()) values_[name] = value;
}

std::string Options::spell(const std::string& name) const {
  return fmt::format("{}{}{}", style_.before_name, name, style_.after_name);
}

std::optional<std::string> Options::verbatim(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return values_.at(name);
}

std::optional<std::string> Options::text(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return std::string(trim(values_.at(name)));
}

bool Options::is_on(const std::string& name) const {
  const std::string given = text(name).value_or("false");
  const std::string word = to_lower(given);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw Error(Fault::usage, fmt::format("{} is {}.", spell(name), quote(given)), "Write true or false.");
}

std::optional<Duration> Options::duration(const std::string& name, BareNumber bare) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  return parse_duration(*given, spell(name), bare);
}

std::optional<WallTime> Options::date_and_time(const std::string& name) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  return parse_date_and_time(*given, spell(name));
}

std::optional<std::int64_t> Options::integer(const std::string& name, std::int64_t least,
                                             std::int64_t most) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto number = parse_integer(*given);
  if (number && *number >= least && *number <= most) return number;
  throw Error(Fault::usage, fmt::format("{} is {}.", spell(name), quote(*given)),
              fmt::format("Write a whole number from {} to the limit of {}.", least, most));
}

bool Options::chooses(const std::string& name, const std::string& other, const std::string& usual) const {
  const std::string given = text(name).value_or(usual);
  if (to_lower(given) == other) return true;
  if (to_lower(given) == usual) return false;
  throw Error(Fault::usage, fmt::format("{} is {}.", spell(name), quote(given)),
              fmt::format("Write {} or {}.", usual, other));
}

void Options::refuse_together(const std::string& first, const std::string& second) const {
  if (!has(first) || !has(second)) return;
  throw Error(Fault::usage, fmt::format("Both {} and {} were given.", spell(first), spell(second)),
              "Keep one of them.");
}

}  // namespace holdfast
