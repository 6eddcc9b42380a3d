#include "base/duration.h"

#include <boost/test/unit_test.hpp>

#include "support/text.h"
#include "unit/refusal.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(duration)

BOOST_AUTO_TEST_CASE(what_people_type_means_what_they_meant) {
  const std::vector<std::pair<const char*, Duration>> cases{{"1h30m", 90min},
                                                            {"1.5h", 90min},
                                                            {"1H30m", 90min},
                                                            {"1 h 30 min", 90min},
                                                            {"90 seconds", 90s},
                                                            {"15M", 15min},
                                                            {" 15m\r\n", 15min},
                                                            {"0", 0s},
                                                            {"0s", 0s},
                                                            {".5s", 500ms},
                                                            {"2d", 48h},
                                                            {"1 Week", 168h},
                                                            {"250ms", 250ms},
                                                            {"7µs", 7us},
                                                            {"3000ns", 3us},
                                                            {"+5s", 5s},
                                                            {"15\u00a0min", 15min}};
  for (const auto& [text, meant] : cases)
    BOOST_TEST(parse_duration(text, "lease").count() == meant.count(), text);
}

BOOST_AUTO_TEST_CASE(what_is_ambiguous_is_refused_with_the_option_and_an_example) {
  for (const char* text :
       {"15", "1h30", "1,5h", "-5m", "", "m", "1.2.3s", "5 months", "1e3s", "1 5m", "1:30", "6000w"}) {
    const std::string message = refusal_of([&] { parse_duration(text, "--lease"); });
    BOOST_TEST(mentions(message, "--lease"));
    BOOST_TEST(mentions(message, "1h30m"));
  }
}

BOOST_AUTO_TEST_CASE(a_bare_number_is_seconds_only_where_asked) {
  BOOST_TEST((parse_duration("0.5", "-w", BareNumber::seconds) == 500ms));
  BOOST_TEST((parse_duration("10m", "-w", BareNumber::seconds) == 10min));
  BOOST_TEST(
      mentions(refusal_of([] { parse_duration("1h30", "-w", BareNumber::seconds); }), "no unit after 30"));
}

BOOST_AUTO_TEST_CASE(is_shown_in_at_most_two_units) {
  const std::vector<std::pair<Duration, const char*>> cases{{-1s, "0s"},      {250ms, "250ms"},
                                                            {4240ms, "4.2s"}, {59'700ms, "1m"},
                                                            {200s, "3m 20s"}, {53h + 9min, "2d 5h"}};
  for (const auto& [length, shown] : cases) BOOST_TEST(format_duration(length) == shown);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
