// How long things take with a round trip between every client and its server.
#include <fmt/core.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "bench/contest.h"
#include "bench/crowd.h"
#include "bench/figures.h"
#include "support/distant_url.h"
#include "support/dynalite.h"
#include "support/folder_store.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(distance)

void print_time(const std::string& label, double milliseconds,
                std::chrono::milliseconds round_trip = usual_round_trip) {
  print_figure(label, milliseconds,
               fmt::format("ms     {:.1f} round trips of {} ms",
                           milliseconds / static_cast<double>(round_trip.count()), round_trip.count()));
}

/// As multiples of etcdctl's times.
struct Targets {
  double cycle;
  double hand_off;
};

struct DistantLocker {
  DistantLocker(std::string label, const std::string& near_url, std::optional<Targets> its_targets = {})
      : name(std::move(label)), far(near_url, {.round_trip = usual_round_trip}), targets(its_targets) {
    fill_history(near_url);
  }

  std::string name;
  DistantUrl far;
  std::optional<Targets> targets;
};

struct DistantLockers {
  DistantLockers() {
    stores.emplace_back("S3", near.bucket.store_url(), Targets{0.85, 1.5});
    stores.emplace_back("S3, protocol=both", Minio::shared().new_bucket().store_url() + "&protocol=both",
                        Targets{1.5, 3});
    stores.emplace_back("PostgreSQL", like_etcd.new_database().url(), Targets{1.5, 1.5});
    stores.emplace_back("PostgreSQL with TLS and SCRAM", near.database_url);
    stores.emplace_back("MySQL with TLS", Mariadb::shared().new_database().url());
    stores.emplace_back("DynamoDB", Dynalite::shared().new_table().store_url());
  }

  /// etcdctl comes first, and then `stores`.
  [[nodiscard]] std::vector<Locker> lockers() const {
    std::vector<Locker> all{etcdctl_on(etcd.url())};
    for (const DistantLocker& store : stores) all.push_back(holdfast_on(store.name, store.far.url()));
    return all;
  }

  /// `times` are in the order of `lockers`.
  void print(const std::string& what, const std::vector<double>& times, double Targets::* target) const {
    // etcd advertises its own port. A client that went there would not wait for the link.
    BOOST_TEST_REQUIRE(etcd.relay().connections() > 0);
    BOOST_TEST_REQUIRE(times.front() >= static_cast<double>(usual_round_trip.count()));
    print_time(what + ": etcdctl lock", times.front());
    for (std::size_t index = 1; const DistantLocker& store : stores) {
      const double time = times.at(index++);
      print_time(fmt::format("{}: {}", what, store.name), time);
      const std::string label = fmt::format("{}: {}, against etcdctl", what, store.name);
      if (store.targets) {
        print_against_target(label, time / times.front(), "times", *store.targets.*target);
      } else {
        print_figure(label, time / times.front(), "times");
      }
    }
  }

  Lockers near;
  /// etcd has neither TLS nor a password here, so the server that is held against it has neither.
  Postgres like_etcd{Postgres::Login::trusted_without_tls};
  DistantUrl etcd{near.etcd_url(), {.round_trip = usual_round_trip}};
  std::list<DistantLocker> stores;
};

// The round that warms up is the first use of each lock.
BOOST_FIXTURE_TEST_CASE(cycle, DistantLockers) {
  std::vector<std::function<double()>> rivals;
  for (const Locker& locker : lockers()) rivals.push_back(timed_run(concat(locker.prefix, {"true"})));
  fill_history(near.bucket.store_url(), numbered_locks(8));
  let_records_go_quiet();
  rivals.push_back(
      timed_run(concat(holdfast_on("S3", stores.front().far.url(), numbered_locks(8)).prefix, {"true"})));
  const auto times = medians_in_turn(5, rivals);
  print("Cycle", times, &Targets::cycle);
  print_time("Cycle: eight names on S3", times.back());
  print_against_target("Cycle: eight names on S3, against one", times.back() / times[1], "times", 4);
}

BOOST_FIXTURE_TEST_CASE(hand_off, DistantLockers) {
  let_records_go_quiet();
  print("Hand-off", median_hand_offs(lockers(), 6), &Targets::hand_off);
}

BOOST_AUTO_TEST_CASE(status_of_many_locks) {
  constexpr int locks = 500;
  constexpr int names_at_once = 25;
  constexpr auto round_trip = 20ms;
  const TestBucket bucket = Minio::shared().new_bucket();
  for (int first = 0; first < locks; first += names_at_once)
    LockClient(bucket.store_url()).acquire(numbered_locks(names_at_once, first));
  const DistantUrl far(bucket.store_url(), {.round_trip = round_trip});
  Finished status;
  const double time = milliseconds_taken([&] { status = LockClient(far.url()).call({"status", "--json"}); });
  BOOST_TEST_REQUIRE(status.exited(0));
  BOOST_TEST_REQUIRE(std::ssize(nlohmann::json::parse(status.out)) == locks);
  print_time(fmt::format("status over {} locks on S3", locks), time, round_trip);
}

BOOST_AUTO_TEST_CASE(full_folder) {
  const FolderStore empty;
  const FolderStore full;
  for (const auto& name : numbered_locks(100'000)) full.folder.write(name + "@holdfast");
  // Otherwise the first flush of a record could have to wait for all those files.
  BOOST_TEST_REQUIRE(run_process({"sync", "--file-system", full.folder.path()}).exited(0));
  const Words run{"run", "bench", "--", "true"};
  const auto times =
      medians_in_turn(20, {timed_run(empty.client.command(run)), timed_run(full.client.command(run))});
  print_figure("Cycle: an empty folder", times[0], "ms");
  print_figure("Cycle: a folder with 100,000 other files", times[1], "ms");
  print_figure("Cycle: that folder, against the empty one", times[1] / times[0], "times");
}

BOOST_AUTO_TEST_CASE(once_callers_leave) {
  constexpr int callers = 100;
  constexpr auto round_trip = 100ms;
  const DistantUrl far(Minio::shared().new_bucket().store_url(), {.round_trip = round_trip});
  const ScratchDir folder;
  const Words once = LockClient(far.url()).command(
      {"once", "build", "--", "bash", "-c",
       R"(cd "$0" && until [ -e finish ] || ((SECONDS > 300)); do sleep 0.1; done; echo $EPOCHREALTIME >>ended)",
       folder.path()});
  Crowd crowd;
  while (crowd.size() < callers) crowd.add(once);
  BOOST_TEST_REQUIRE(watch_until([&] { return crowd.logged("Waiting for") >= callers - 1; }, 2min),
                     crowd.first_failure());
  folder.write("finish");
  crowd.wait(5min);
  const double last_left = seconds_since_the_epoch();
  BOOST_TEST_REQUIRE(crowd.exited(0) == callers, crowd.first_failure());
  BOOST_TEST_REQUIRE(folder.lines("ended").size() == 1U);
  print_time("100 once callers on S3: from the work's end until the last has left",
             (last_left - std::stod(folder.read("ended"))) * 1000, round_trip);
}

BOOST_AUTO_TEST_CASE(waiters_are_cancelled) {
  constexpr int waiters = 100;
  constexpr auto round_trip = 150ms;
  const TestBucket bucket = Minio::shared().new_bucket();
  const DistantUrl far(bucket.store_url(), {.round_trip = round_trip});
  const LockClient client(far.url());
  // The record is read, since `status` may leave out the entries of waiters that have gone.
  const auto entries = [&] {
    return std::ssize(nlohmann::json::parse(bucket.get("bench@holdfast").value()).at("waiters"));
  };
  Contender holder(client, {"bench"});
  BOOST_TEST_REQUIRE(holder.holds());
  Crowd crowd;
  while (crowd.size() < waiters) crowd.add(client.command({"run", "bench", "--", "true"}));
  BOOST_TEST_REQUIRE(watch_until([&] { return entries() == waiters; }, 3min), crowd.first_failure());
  const double time = milliseconds_taken([&] {
    crowd.signal(SIGTERM);
    crowd.wait(patience);
  });
  BOOST_TEST(crowd.exited(128 + SIGTERM) == waiters);
  print_time("100 waiters cancelled on S3: until the last has exited", time, round_trip);
  print_count("100 waiters cancelled on S3: warned", crowd.logged("warning: "));
  print_count("100 waiters cancelled on S3: entries left", entries());
  BOOST_TEST(holder.finish().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
