#include "base/date_and_time.h"

#include <boost/test/unit_test.hpp>

#include <cstdlib>
#include <ctime>

#include "support/text.h"
#include "unit/refusal.h"

namespace holdfast::testing {

/// Central European time, written out so that no zone database is needed.
struct InBerlin {
  InBerlin() {
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
  }
  ~InBerlin() {
    unsetenv("TZ");
    tzset();
  }
  InBerlin(const InBerlin&) = delete;
  InBerlin& operator=(const InBerlin&) = delete;

  static std::string read(const char* text) { return format_rfc3339(parse_date_and_time(text, "--until")); }
};

BOOST_FIXTURE_TEST_SUITE(date_and_time, InBerlin)

BOOST_AUTO_TEST_CASE(each_way_to_write_a_moment_gives_that_moment) {
  for (const char* text :
       {"2027-01-04T08:00:00Z", "2027-01-04t08:00:00.999z", "2027-01-04T09:00:00+01:00",
        "2027-01-04 03:30 -0430", "2027-01-04 10:00+02", "2027-01-04 08:00 UTC", "2027-01-04 09:00",
        "2027-01-04T09:00", " 2027-1-4  9:00:00 ", "2027/01/04\u00a009:00"})
    BOOST_TEST(read(text) == "2027-01-04T08:00:00Z", text);
}

BOOST_AUTO_TEST_CASE(a_date_alone_is_the_start_of_that_day_in_the_season_that_it_is_in) {
  BOOST_TEST(read("2027-01-04") == "2027-01-03T23:00:00Z");
  BOOST_TEST(read("2027-07-04") == "2027-07-03T22:00:00Z");
  BOOST_TEST(read("2028-02-29 UTC") == "2028-02-29T00:00:00Z");
}

BOOST_AUTO_TEST_CASE(what_is_ambiguous_or_impossible_is_refused_with_its_cause_and_the_form) {
  const std::vector<std::pair<const char*, const char*>> causes{{"04/01/2027", "two ways"},
                                                                {"4.1.2027", "two ways"},
                                                                {"27-01-04", "two ways"},
                                                                {"2027-02-29", "not on the calendar"},
                                                                {"2027-13-01", "not on the calendar"},
                                                                {"2027-01-04 24:00", "not on the calendar"},
                                                                {"2027-01-04 9:00 pm", "24-hour"},
                                                                {"2027-01-04 09:00 CST", "offset"},
                                                                {"2027-01-04-09:00", "offset"},
                                                                {"2027-01-04 9", "hours and minutes"},
                                                                {"2027-01-04 09:00+01:00x", "more text"},
                                                                {"2027-01", "not a date"},
                                                                {"2h", "not a date"},
                                                                {"monday", "not a date"},
                                                                {"1799049600", "not a date"},
                                                                {"2027-03-28 02:30", "is skipped"},
                                                                {"2027-10-31 02:30", "comes twice"}};
  for (const auto& [text, cause] : causes) {
    const std::string refusal = refusal_of([typed = text] { read(typed); });
    for (const char* part : {"--until", text, cause, "2027-01-04 09:00"}) BOOST_TEST(mentions(refusal, part));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
