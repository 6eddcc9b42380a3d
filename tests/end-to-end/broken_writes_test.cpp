// A write to a local record that fails or is cut short leaves the record as it was.
#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include <csignal>

#include "end-to-end/small_disk.h"
#include "support/folder_store.h"
#include "support/text.h"

namespace holdfast::testing {

/// One of the two slots of `deploy` is held, and the record is too long for a file of `size_limit`.
struct HalfHeldLock {
  static constexpr const char* size_limit = "--fsize=2000";

  explicit HalfHeldLock(std::filesystem::path in) : folder(std::move(in)) {}

  Finished take_other_slot(const Words& wrapper = {}) const {
    return run_process(concat(wrapper, client.command({"run", "--verbose", "-w", "20s", "--slots=2", "deploy",
                                                       "--", "echo", "ran"})));
  }

  std::string record() const { return read_file(folder / "deploy@holdfast"); }
  long files() const { return std::distance(std::filesystem::directory_iterator(folder), {}); }

  void expect_refusal_for_space(const Finished& result) const {
    BOOST_TEST(result.exited(exit_unreachable));
    BOOST_TEST(mentions(result.err, "space"));
    BOOST_TEST(omits(result.err, "granted"));
    BOOST_TEST(omits(result.err, "Trying again"));
    BOOST_TEST(result.out == "");
    BOOST_TEST(record() == first_record);
  }

  void expect_recovery() const {
    BOOST_TEST(take_other_slot().out == "ran\n");
    BOOST_TEST(mentions(client.call({"release", key}).err, "released"));
    BOOST_TEST(files() == 1);
  }

  std::filesystem::path folder;
  LockClient client{"file://" + folder.string()};
  std::string key = client.acquire({"--slots=2", "--context", std::string(4000, 'x'), "deploy"});
  std::string first_record = record();
};

BOOST_AUTO_TEST_SUITE(broken_writes)

BOOST_AUTO_TEST_CASE(on_a_full_disk, *boost::unit_test::precondition(may_mount)) {
  SmallDisk disk;
  BOOST_TEST_REQUIRE(disk.mounted());
  const HalfHeldLock lock(disk.path() / "locks");
  BOOST_TEST_REQUIRE(run_process({"cp", "/dev/zero", disk.path() / "filler"}).exited(1));
  const Finished refused = lock.take_other_slot();
  lock.expect_refusal_for_space(refused);
  BOOST_TEST(mentions(refused.err, "The disk that is mounted at"));
  remove(disk.path() / "filler");
  lock.expect_recovery();
}

BOOST_AUTO_TEST_CASE(a_holder_renews_and_releases_once_a_full_disk_has_room,
                     *boost::unit_test::precondition(may_mount)) {
  SmallDisk disk;
  BOOST_TEST_REQUIRE(disk.mounted());
  const LockClient client("file://" + (disk.path() / "locks").string());
  const auto fill = [&] { return run_process({"cp", "/dev/zero", disk.path() / "filler"}).exited(1); };
  Contender holder(client, {"--verbose", "--lease=8s", "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  BOOST_TEST_REQUIRE(fill());
  BOOST_TEST_REQUIRE(holder.logs("Could not renew the lock"));
  remove(disk.path() / "filler");
  BOOST_TEST_REQUIRE(holder.logs("still held"));

  BOOST_TEST_REQUIRE(fill());
  holder.close_input();
  BOOST_TEST_REQUIRE(holder.logs("Trying again"));
  remove(disk.path() / "filler");
  BOOST_TEST(holder.wait().exited(0));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(a_queued_waiter_that_finds_the_disk_full_was_granted_nothing,
                     *boost::unit_test::precondition(may_mount)) {
  SmallDisk disk;
  BOOST_TEST_REQUIRE(disk.mounted());
  const LockClient client("file://" + (disk.path() / "locks").string());
  Contender holder(client, {"--lease=2s", "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  Contender waiter(client, {"deploy"});
  BOOST_TEST_REQUIRE(waiter.queues_at(1));
  holder.signal(SIGKILL);
  BOOST_TEST_REQUIRE(run_process({"cp", "/dev/zero", disk.path() / "filler"}).exited(1));
  const Finished refused = waiter.wait();
  BOOST_TEST(refused.exited(exit_unreachable));
  BOOST_TEST(omits(refused.err, "granted"));
}

BOOST_AUTO_TEST_CASE(past_the_limit_on_a_files_size) {
  const ScratchDir folder;
  const HalfHeldLock lock(folder.path());
  lock.expect_refusal_for_space(lock.take_other_slot({"prlimit", HalfHeldLock::size_limit}));
  lock.expect_recovery();
}

// The kernel kills it, with part of the new record written.
BOOST_AUTO_TEST_CASE(when_the_writer_is_killed_halfway) {
  const ScratchDir folder;
  const HalfHeldLock lock(folder.path());
  const Words renewal = lock.client.command({"renew", "--expires=7h", lock.key});
  BOOST_TEST(
      run_process(concat({"prlimit", "--core=0", HalfHeldLock::size_limit}, renewal)).exited(128 + SIGXFSZ));
  BOOST_TEST(lock.files() > 1);
  BOOST_TEST(lock.record() == lock.first_record);
  lock.expect_recovery();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
