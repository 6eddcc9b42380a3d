// What a release has stored must open, whole, in every later one. The fixtures are never edited.
#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "lock/key.h"
#include "lock/queue/format.h"
#include "lock/queue/reservations.h"
#include "support/project_paths.h"
#include "support/scratch_dir.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(released_lock_formats)

std::string of_format_1(const char* file) {
  return read_file(source_dir() / "tests/fixtures/format-1" / file);
}

BOOST_AUTO_TEST_CASE(a_format_1_record_opens_and_is_written_back_whole_in_format_2) {
  const std::string stored = of_format_1("queue-record.json");
  const Record record = decode_record(stored, "fixture");
  BOOST_TEST(format_rfc3339(record.holders.at(0).expires) == "2026-12-25T20:29:21Z");
  BOOST_TEST(record.holders.at(1).slots == std::vector<std::string>{"blue"});
  BOOST_TEST((record.waiters.at(1).poll == 2s));

  auto expected = nlohmann::json::parse(stored);
  expected["format"] = 2;
  for (auto& holder : expected["holders"]) {
    holder["slots"] = nlohmann::json::array({expected["pool"][holder["slot"].get<int>()]});
    holder.erase("slot");
  }
  for (const auto& [field, value] : expected["waiters"][0].items()) {
    if (expected["waiters"][1].value(field, nlohmann::json()) == value) expected["waiters"][1].erase(field);
  }
  auto& borrowed = expected["holders"][1];
  borrowed["borrowers"][0] = {{"id", borrowed["borrowers"][0]}, {"expires", borrowed["expires"]}};
  auto eviction = expected["last_eviction"];
  expected["ended"][0]["id"] = eviction["holders"][0];
  eviction.erase("holders");
  expected["ended"][0]["evicted"] = eviction;
  expected.erase("last_eviction");
  BOOST_TEST(nlohmann::json::parse(encode_record(record)) == expected);
}

BOOST_AUTO_TEST_CASE(a_format_1_key_still_finds_its_holder) {
  const Key key = parse_keys(of_format_1("key.txt")).at(0);
  const Record record = decode_record(of_format_1("queue-record.json"), "fixture");
  BOOST_TEST(key.name == record.name);
  BOOST_TEST(find_entry(record.holders, key.id) == &record.holders.at(1));
}

/// Requires that nothing is lost when it is written back.
Record open_format_2(const char* file) {
  const std::string stored = read_file(source_dir() / "tests/fixtures/format-2" / file);
  Record record = decode_record(stored, "fixture");
  BOOST_TEST(nlohmann::json::parse(encode_record(record)) == nlohmann::json::parse(stored));
  return record;
}

BOOST_AUTO_TEST_CASE(a_format_2_record_keeps_its_freeze_its_order_and_its_sequences) {
  const Record record = open_format_2("deploy-record.json");
  BOOST_TEST(record.freeze.value().reason == "Holidays");
  BOOST_TEST(format_rfc3339(record.freeze.value().until.value()) == "2027-01-04T08:00:00Z");
  BOOST_TEST((record.groups.at(0).highest == Sequence{"acme/shop/.github/workflows/deploy.yml", 41}));
  BOOST_TEST(record.waiters.at(0).priority == 10);
  BOOST_TEST(record.waiters.at(1).sequence.value().number == 42);
  BOOST_TEST(record.waiters.at(2).priority == -1);
}

BOOST_AUTO_TEST_CASE(a_format_2_reservation_is_found_by_its_owner_with_the_same_key_and_by_its_re_run) {
  const Record record = open_format_2("reservations-record.json");
  const std::string key = read_file(source_dir() / "tests/fixtures/format-2/key.txt");
  BOOST_TEST(format_key(key_of(record, *reservation_of(record, "pr-42"))) + "\n" == key);
  BOOST_TEST(reservation_of(record, "pr-42")->reentered);
  BOOST_TEST(reservation_of(record, "pr-7")->pending_until.has_value());
  BOOST_TEST(record.holders.at(1).attempt.value().number == 2);
  BOOST_TEST(record.holders.at(2).has_twin);
  BOOST_TEST(record.ended.at(0).eviction.value().is_takeover);
}

BOOST_AUTO_TEST_CASE(a_format_2_record_keeps_its_stored_pool_its_removals_and_its_history) {
  const Record record = open_format_2("pool-record.json");
  BOOST_TEST((record.slots == Slots{3, {"green", "red", "grey"}, true}));
  BOOST_TEST(record.holders.at(0).slots == std::vector<std::string>({"blue", "green"}));
  BOOST_TEST(record.holders.at(0).identity.job == "test (android, 14)");
  BOOST_TEST((record.waiters.at(0).count == 3U && record.waiters.at(0).check_in_at));
  BOOST_TEST(record.removed_entries.at(0).reason == "Cracked screen");
  BOOST_TEST(record.removed_callers.at(0).order.reason == "Wrong branch");
  BOOST_TEST(record.history.size() == 6U);
  BOOST_TEST(record.history.at(1).party.identity.program == "true");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
