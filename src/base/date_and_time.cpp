#include "base/date_and_time.h"

#include <fmt/core.h>

#include <ctime>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace holdfast {
namespace {

/// Takes the parts of a date and a time from the front of a text, one after another.
class DateReader {
public:
  DateReader(std::string_view text, std::string_view option)
      : typed_(text), option_(option), rest_(to_lower(trim(with_plain_spaces(text)))) {}

  WallTime read() {
    const std::chrono::year_month_day date = read_date();
    const bool has_time = (take("t") || take_spaces()) && count_digits() > 0;
    const std::chrono::seconds time = has_time ? read_time() : 0s;
    take_spaces();
    if (rest_.empty()) return as_local_time(date, time);
    return std::chrono::sys_days(date) + time - read_zone(has_time);
  }

private:
  [[nodiscard]] Error refusal(std::string_view reason) const {
    return {
        Fault::usage, fmt::format("{} is {}, which {}.", option_, quote(typed_), reason),
        "Write 2027-01-04 or 2027-01-04 09:00 for local time, or add a zone, as in 2027-01-04T09:00:00+01:00 "
        "or 2027-01-04T08:00:00Z. For a length of time, give `expires`."};
  }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.erase(0, word.size());
    return true;
  }

  bool take_spaces() {
    const bool has_any = rest_.starts_with(' ');
    rest_.erase(0, rest_.find_first_not_of(' '));
    return has_any;
  }

  [[nodiscard]] std::size_t count_digits() const {
    return std::min(rest_.find_first_not_of("0123456789"), rest_.size());
  }

  int take_number(std::size_t least_digits, std::size_t most_digits, int highest) {
    const std::size_t digits = std::min(count_digits(), most_digits);
    if (digits < least_digits) throw refusal("is not a date and a time");
    const auto number = parse_integer(rest_.substr(0, digits)).value_or(0);
    if (number > highest) throw refusal("is not on the calendar or the clock");
    rest_.erase(0, digits);
    return static_cast<int>(number);
  }

  std::chrono::year_month_day read_date() {
    const std::string separator = rest_.substr(count_digits(), 1);
    if (separator != "-" && separator != "/" && separator != ".") throw refusal("is not a date");
    if (count_digits() != 4) throw refusal("does not start with the year, and so can be read in two ways");
    const std::chrono::year year(take_number(4, 4, 9999));
    const auto take_part = [&](int highest) {
      if (!take(separator)) throw refusal("is not a date");
      return static_cast<unsigned>(take_number(1, 2, highest));
    };
    const std::chrono::month month(take_part(12));
    const std::chrono::year_month_day date(year, month, std::chrono::day(take_part(31)));
    if (!date.ok()) throw refusal("is not on the calendar or the clock");
    return date;
  }

  std::chrono::seconds read_time() {
    std::chrono::seconds time = std::chrono::hours(take_number(1, 2, 23));
    if (!take(":")) throw refusal("has a time that is not hours and minutes");
    time += std::chrono::minutes(take_number(2, 2, 59));
    if (!take(":")) return time;
    time += std::chrono::seconds(take_number(2, 2, 60));
    if (take(".")) rest_.erase(0, count_digits());
    return time;
  }

  std::chrono::minutes read_zone(bool follows_time) {
    if (rest_ == "z" || rest_ == "utc" || rest_ == "gmt") return 0min;
    if (rest_.starts_with("am") || rest_.starts_with("pm")) throw refusal("is not on the 24-hour clock");
    const int sign = take("+") ? 1 : take("-") ? -1 : 0;
    if (sign == 0 || !follows_time)
      throw refusal("ends in something that is not Z, UTC or an offset from it");
    std::chrono::minutes offset = std::chrono::hours(take_number(2, 2, 23));
    if (take(":") || !rest_.empty()) offset += std::chrono::minutes(take_number(2, 2, 59));
    if (!rest_.empty()) throw refusal("has more text after its zone");
    return sign * offset;
  }

  /// When the clocks change, one hour of local time comes twice or not at all.
  [[nodiscard]] WallTime as_local_time(std::chrono::year_month_day date, std::chrono::seconds time) const {
    const std::chrono::hh_mm_ss clock(time);
    std::set<std::time_t> readings;
    for (const int is_summer_time : {0, 1}) {
      const std::tm typed{.tm_sec = static_cast<int>(clock.seconds().count()),
                          .tm_min = static_cast<int>(clock.minutes().count()),
                          .tm_hour = static_cast<int>(clock.hours().count()),
                          .tm_mday = static_cast<int>(static_cast<unsigned>(date.day())),
                          .tm_mon = static_cast<int>(static_cast<unsigned>(date.month())) - 1,
                          .tm_year = static_cast<int>(date.year()) - 1900,
                          .tm_isdst = is_summer_time};
      std::tm shown = typed;
      const std::time_t reading = std::mktime(&shown);
      if (shown.tm_mday == typed.tm_mday && shown.tm_hour == typed.tm_hour && shown.tm_min == typed.tm_min)
        readings.insert(reading);
    }
    if (readings.size() == 1) return WallTime(std::chrono::seconds(*readings.begin()));
    throw refusal(readings.empty() ? "is skipped in this time zone, when the clocks change"
                                   : "comes twice in this time zone, when the clocks change");
  }

  std::string_view typed_;
  std::string_view option_;
  std::string rest_;
};

}  // namespace

WallTime parse_date_and_time(std::string_view text, std::string_view option) {
  return DateReader(text, option).read();
}

}  // namespace holdfast
