// What status, unlock and renew ask of the classic locks on S3 and DynamoDB, and the size of an item.
#include <boost/test/unit_test.hpp>

#include <set>

#include "lock/listing.h"
#include "lock/queue/format.h"
#include "stores/schemes.h"
#include "support/dynalite.h"
#include "support/kept_log.h"
#include "support/lock_client.h"
#include "support/minio.h"
#include "support/needs.h"
#include "support/old_action.h"

namespace holdfast::testing {

struct OpenedStores {
  static Deadline soon() { return real_clock().now() + patience; }

  StoreParts open(const std::string& url) { return open_store_parts(url, {}, log.runtime); }

  Words classic_urls() const {
    return {bucket.store_url() + "&protocol=classic", table.store_url() + "&protocol=classic"};
  }

  KeptLog log;
  TestBucket bucket = Minio::shared().new_bucket();
  TestTable table = Dynalite::shared().new_table();
};

BOOST_FIXTURE_TEST_SUITE(classic_locks, OpenedStores, *needs("minio") * needs("dynalite"))

BOOST_AUTO_TEST_CASE(holders_are_listed_by_name_and_can_be_evicted) {
  for (const auto& url : classic_urls()) {
    const LockClient client(url);
    for (const auto* name : {"/lead", "deploy.prod"}) client.acquire({"--context=release 12", name});
    BOOST_TEST(client.finds_free("idle"));
    const auto parts = open(url);
    std::set<std::string> names;
    Listing listing(log.runtime);
    for (const auto& status : parts.classic->look_at_all({}, listing)) {
      names.insert(status.name);
      BOOST_TEST(status.holders.at(0).identity.context == "release 12");
      parts.classic->remove(status.name, status.holders.at(0), soon());
      BOOST_TEST(client.finds_free(status.name));
    }
    BOOST_TEST((names == std::set<std::string>{"/lead", "deploy.prod"}));
  }
}

BOOST_AUTO_TEST_CASE(an_adopted_key_has_its_first_term_and_an_end_that_moves_both_ways) {
  for (const auto& url : classic_urls()) {
    const auto parts = open(url);
    const Key key = parse_key(LockClient(url).acquire({"--expires=20m", "deploy"})).value();
    const auto time_left_after = [&](const Renewal& renewal) {
      const auto lock = parts.classic->lock_of(key);
      BOOST_TEST(!lock->check(soon()));
      BOOST_TEST((lock->grants().at(0).term == 20min));
      BOOST_TEST(std::holds_alternative<Held>(lock->renew(renewal, soon())));
      const auto status = parts.classic->look_at("deploy", {}, soon());
      return std::chrono::round<std::chrono::minutes>(status.holders.at(0).expires.value() - status.now)
          .count();
    };
    BOOST_TEST(time_left_after({.ttl = 3h, .may_shorten = true}) == 180);
    BOOST_TEST(time_left_after({.ttl = 9min, .may_shorten = true}) == 9);
    BOOST_TEST(time_left_after({.ttl = 5min}) == 9);
    // A process now counts on that end.
    BOOST_TEST(time_left_after({.ttl = 2min, .may_shorten = true}) == 9);
  }
}

BOOST_AUTO_TEST_CASE(a_key_of_the_old_action_is_adopted_with_its_own_term) {
  const auto parts = open(classic_urls().front());
  const auto lock = parts.classic->lock_of(parse_key(OldAction(bucket).try_lock(2h).value()).value());
  BOOST_TEST((lock->grants().at(0).term == 2h));
  BOOST_TEST(std::holds_alternative<Held>(lock->renew({2h}, soon())));
  BOOST_TEST(!OldAction(bucket).try_lock());
  BOOST_TEST((lock->release(soon()).outcome == ReleaseOutcome::released));
  BOOST_TEST(bucket.list().empty());
}

BOOST_AUTO_TEST_CASE(a_renewal_that_landed_beside_the_next_holder_is_not_adopted) {
  const auto parts = open(classic_urls().front());
  const Key key = parse_key(LockClient(classic_urls().front()).acquire({"deploy"})).value();
  bucket.remove(format_key(key));
  BOOST_TEST_REQUIRE(OldAction(bucket).try_lock().has_value());
  bucket.put(format_key({key.name, key.created, key.id, key.expires + 1min}));
  BOOST_CHECK_THROW(parts.classic->lock_of(key)->check(soon()), Error);
}

BOOST_AUTO_TEST_CASE(a_full_queue_fits_in_one_item) {
  const LockClient client(table.store_url());
  const auto key = client.acquire({"deploy"});
  const auto parts = open(table.store_url());
  const RecordId id{RecordKind::lock, "deploy"};
  const Snapshot seen = parts.records->read(id, {}, soon());
  Record record = decode_record(seen.bytes.value(), "");
  const Identity wordy{std::string(4096, 'c'), std::string(256, 'l'), std::string(256, 'a'),
                       std::string(256, 'h')};
  while (record.waiters.size() + 1 < limits::waiters) {
    record.waiters.push_back({.id = log.runtime.random.uuid(),
                              .identity = wordy,
                              .since = seen.now,
                              .poll = 5s,
                              .gives_up = seen.now + 1h});
  }
  const auto bytes = encode_record_within(record, parts.records->capacity() / 4 * 3);
  BOOST_TEST_REQUIRE(
      (parts.records->write(id, bytes, seen.version, soon()).outcome == WriteOutcome::applied));
  Contender last(client, {"deploy"});
  BOOST_TEST(last.queues_at(1000));
  BOOST_TEST(client.call({"release", key}).exited(0));
}

BOOST_AUTO_TEST_CASE(every_page_of_records_is_visited) {
  const auto parts = open(table.store_url());
  for (int number = 0; number < 6; ++number) {
    std::string bytes = std::to_string(number);
    bytes.resize(parts.records->capacity(), ' ');
    const RecordId id{number == 0 ? RecordKind::result : RecordKind::lock, std::string(1023, 'n') + bytes[0]};
    BOOST_TEST((parts.records->write(id, bytes, {}, soon()).outcome == WriteOutcome::applied));
  }
  std::multiset<char> visited;
  Listing listing(log.runtime);
  parts.records->for_each(RecordKind::lock, listing,
                          [&](const Snapshot& record) { visited.insert(record.bytes.value().front()); });
  BOOST_TEST(std::string(visited.begin(), visited.end()) == "12345");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
