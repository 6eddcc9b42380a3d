// The library's waits: their order, and their end by another thread.
#include <future>
#include <nlohmann/json.hpp>
#include <stop_token>

#include "holdfast/holdfast.h"
#include "support/folder_store.h"
#include "support/gated_bucket.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

struct WaitsOnFolder : FolderStore {
  /// Returns once the record lists it as its waiter number `count`.
  std::future<std::optional<Guard>> start_waiting(const LockOptions& options, std::size_t count,
                                                  const Names& names = "deploy") {
    auto wait =
        std::async(std::launch::async, [=, this] { return store.lock(names, 2 * patience, options); });
    BOOST_TEST_REQUIRE(eventually([&] { return waiters().size() == count; }));
    return wait;
  }

  nlohmann::json waiters() const { return client.status("deploy")["waiters"]; }

  Store store{url};
};

BOOST_FIXTURE_TEST_SUITE(library_waits, WaitsOnFolder)

BOOST_AUTO_TEST_CASE(a_higher_priority_goes_first) {
  auto holder = store.try_lock("deploy").value();
  auto early = start_waiting({}, 1);
  auto urgent = start_waiting({.priority = 10}, 2);
  BOOST_TEST(holder.release());
  const auto urgent_fence = urgent.get().value().fence();
  BOOST_TEST((early.get().value().fence() > urgent_fence));
}

BOOST_AUTO_TEST_CASE(one_cancellation_ends_all_its_waits_and_they_leave_nothing_behind) {
  const auto holder = store.try_lock("deploy").value();
  const Cancellation cancellation;
  std::stop_source shutdown;
  const std::stop_callback on_stop(shutdown.get_token(), [&] { cancellation.cancel(); });
  auto of_one = start_waiting({.cancellation = cancellation}, 1);
  auto of_three = start_waiting({.cancellation = cancellation}, 2, {"a", "deploy", "z"});
  BOOST_TEST(!cancellation.cancelled());
  shutdown.request_stop();
  for (auto* wait : {&of_one, &of_three}) {
    BOOST_TEST_REQUIRE((wait->wait_for(2s) == std::future_status::ready));
    BOOST_TEST(!wait->get());
  }
  BOOST_TEST(cancellation.cancelled());
  BOOST_TEST(waiters().empty());
  for (const char* name : {"a", "z"}) BOOST_TEST(client.finds_free(name));
  BOOST_TEST(holder.held());
}

BOOST_AUTO_TEST_CASE(a_cancellation_spares_a_guard_and_stops_later_calls_before_they_write) {
  const LockOptions options{.cancellation = Cancellation()};
  auto guard = store.try_lock("deploy", options).value();
  options.cancellation->cancel();
  BOOST_TEST(guard.refresh());
  const auto work = [](Guard&) { BOOST_ERROR("ran although it was cancelled"); };
  BOOST_TEST(!store.with_lock("other", 1h, work, options));
  BOOST_TEST(!folder.has("other@holdfast"));
  BOOST_TEST(folder.has("deploy@holdfast"));
}

BOOST_AUTO_TEST_CASE(a_grant_that_was_on_its_way_is_given_back, *needs("minio")) {
  // The bucket's threads use the cancellation, so it must outlive them.
  const Cancellation cancellation;
  GatedBucket gated;
  gated.guard_with([&](const WebRequest& request) -> std::optional<WebReply> {
    if (request.method == "PUT") cancellation.cancel();
    return std::nullopt;
  });
  const LockClient other = gated.client();
  BOOST_TEST(!Store(other.store_url()).lock("deploy", patience, {.cancellation = cancellation}));
  BOOST_TEST(cancellation.cancelled());
  BOOST_TEST(other.finds_free("deploy"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
