// How the library tells a program of a loss, also when the program's callbacks throw.
#include <atomic>
#include <mutex>

#include "holdfast/holdfast.h"
#include "support/folder_store.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(library_loss, FolderStore)

BOOST_AUTO_TEST_CASE(with_lock_reports_an_unlock_that_came_just_before_the_work_ended) {
  const auto is_loss = [](const Failure& failure) { return failure.kind() == Failure::Kind::lost; };
  for (const bool taken_since : {false, true}) {
    const auto work = [&](Guard&) {
      BOOST_TEST(client.call({"unlock", "deploy", "--force", "--now"}).exited(0));
      if (taken_since) client.acquire({"deploy"});
    };
    BOOST_CHECK_EXCEPTION(std::ignore = Store(url).with_lock("deploy", 0s, work), Failure, is_loss);
    BOOST_TEST(client.try_lock("deploy").exited(taken_since ? exit_busy : 0));
  }
}

BOOST_AUTO_TEST_CASE(what_on_loss_throws_is_logged_as_a_warning) {
  std::mutex mutex;
  std::string warnings;
  const auto logger = [&](Severity severity, const std::string& message) {
    const std::lock_guard writing(mutex);
    if (severity == Severity::warning) warnings += message;
  };
  const auto on_loss = [](const std::string&) { throw std::runtime_error("the pager is down"); };
  const Store store(url, {.logger = logger});
  auto guard = store.try_lock("deploy", {.lease = short_lease, .on_loss = on_loss}).value();
  BOOST_TEST_REQUIRE(client.call({"unlock", "deploy", "--force"}).exited(0));
  BOOST_TEST(eventually([&] {
    const std::lock_guard reading(mutex);
    return contains(warnings, "the pager is down");
  }));
  BOOST_TEST(!guard.release());
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(callbacks_that_throw_anything_at_all_stop_neither_the_program_nor_the_lock) {
  std::atomic<bool> told = false;
  const auto on_loss = [&](const std::string&) {
    told = true;
    throw 7;
  };
  const Store store(url,
                    {.logger = [](Severity, const std::string&) { throw std::runtime_error("no disk"); }});
  {
    const auto guard = store.try_lock("deploy", {.lease = short_lease, .on_loss = on_loss}).value();
    BOOST_TEST(client.finds_busy("deploy"));
    BOOST_TEST_REQUIRE(client.call({"unlock", "deploy", "--force"}).exited(0));
    BOOST_TEST(eventually([&] { return told.load(); }));
    BOOST_TEST(!guard.held());
  }
  BOOST_TEST(client.finds_free("deploy"));
  BOOST_TEST(store.try_lock("deploy").value().release());
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
