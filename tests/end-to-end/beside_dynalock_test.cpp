// Holdfast and dynalock, played by its documented requests, on one table. Then Holdfast in its place.
#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include <ctime>

#include "end-to-end/proxied_table.h"
#include "support/needs.h"
#include "support/project_paths.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(beside_dynalock, ProxiedTable, *needs("dynalite"))

nlohmann::json seconds_from_now(long seconds) {
  return {{"N", std::to_string(std::time(nullptr) + seconds)}};
}

/// Its clock is `skew` seconds ahead.
bool old_takes(const TestTable& table, const std::string& name, long lease = 600, long skew = 0) {
  const nlohmann::json item{
      {"id", {{"S", name}}}, {"lock_owner", {{"S", "ana@old"}}}, {"expires", seconds_from_now(skew + lease)}};
  return !table
              .call("PutItem", {{"Item", item},
                                {"ConditionExpression", "attribute_not_exists(expires) OR expires < :now"},
                                {"ExpressionAttributeValues", {{":now", seconds_from_now(skew)}}}})
              .is_null();
}

bool old_refreshes(const TestTable& table, const std::string& owner) {
  const nlohmann::json values{
      {":end", seconds_from_now(600)}, {":now", seconds_from_now(0)}, {":owner", {{"S", owner}}}};
  return !table
              .call("UpdateItem", {{"Key", {{"id", {{"S", "deploy"}}}}},
                                   {"UpdateExpression", "SET expires = :end"},
                                   {"ConditionExpression", "expires > :now AND lock_owner = :owner"},
                                   {"ExpressionAttributeValues", values}})
              .is_null();
}

/// As TTL on `expires` would, at the first moment that it may. Gives how many items it deleted.
int delete_expired(const TestTable& table) {
  int deleted = 0;
  const auto scanned = table.call("Scan", {});
  for (const auto& item : scanned.at("Items")) {
    const auto result =
        table.call("DeleteItem", {{"Key", {{"id", item.at("id")}}},
                                  {"ConditionExpression", "expires <= :now"},
                                  {"ExpressionAttributeValues", {{":now", seconds_from_now(0)}}}});
    deleted += result.is_null() ? 0 : 1;
  }
  return deleted;
}

BOOST_AUTO_TEST_CASE(it_yields_to_us_until_we_release) {
  for (const auto* protocol : {"classic", "both"}) {
    const auto key = direct(protocol).acquire({protocol});
    BOOST_TEST(!old_takes(table, protocol));
    BOOST_TEST(direct(protocol).call({"release", key}).exited(0));
    BOOST_TEST(old_takes(table, protocol, 600, -60));
  }
}

BOOST_AUTO_TEST_CASE(we_yield_to_it_and_leave_its_item_alone) {
  BOOST_TEST_REQUIRE(old_takes(table, "deploy"));
  for (const auto* protocol : {"classic", "both"}) {
    const auto refused = direct(protocol).try_lock("deploy");
    BOOST_TEST(refused.exited(exit_busy));
    BOOST_TEST(mentions(refused.err, "ana@old"));
  }
  BOOST_TEST(old_refreshes(table, "ana@old"));
}

BOOST_AUTO_TEST_CASE(it_cannot_refresh_our_hold_from_the_same_account_and_host) {
  LockClient(table.store_url() + "&protocol=classic", {{"GITHUB_ACTOR", "ana"}, {"RUNNER_NAME", "old"}})
      .acquire({"deploy"});
  BOOST_TEST(!old_refreshes(table, "ana@old"));
}

BOOST_AUTO_TEST_CASE(we_take_over_once_its_lease_is_over) {
  const auto before = std::time(nullptr);
  BOOST_TEST_REQUIRE(old_takes(table, "deploy", 1));
  BOOST_TEST(direct("both").gets_soon("deploy"));
  BOOST_TEST(std::time(nullptr) > before + 1);
}

BOOST_AUTO_TEST_CASE(one_whose_clock_is_fast_gets_in_only_after_our_command_is_stopped) {
  Contender holder(direct("classic"), {"--expires=2s", "deploy"});
  const auto command = holder.command_pid();
  BOOST_TEST(eventually([&] { return old_takes(table, "deploy", 600, 2); }));
  BOOST_TEST(!process_alive(command));
}

BOOST_AUTO_TEST_CASE(we_yield_to_one_that_overtakes_our_late_request) {
  const auto overtaken = [this](const WebRequest& put) {
    old_takes(table, "deploy");
    return proxy.forward(put);
  };
  proxy.intercept(is_put_item, overtaken);
  BOOST_TEST(proxied("classic").finds_busy("deploy"));
  BOOST_TEST(old_refreshes(table, "ana@old"));
}

BOOST_AUTO_TEST_CASE(ttl_takes_neither_a_live_lock_nor_the_fence) {
  Contender first(direct("both"), {short_lease_option, "deploy"});
  BOOST_TEST_REQUIRE(first.holds());
  BOOST_TEST(delete_expired(table) == 0);
  BOOST_TEST(first.finish().exited(0));
  BOOST_TEST(delete_expired(table) == 1);
  BOOST_TEST(Contender(direct("both"), {"deploy"}).fence() == first.fence() + 1);
}

struct DynalockLink {
  DynalockLink() { std::filesystem::create_symlink(holdfast_binary(), folder / "dynalock"); }

  Process start(const Words& command) const {
    return Process(concat({folder / "dynalock"}, command),
                   {.env = {{"AWS_ENDPOINT_URL", Dynalite::shared().url()}}, .keep_input_open = true});
  }
  Finished call(const Words& command) const { return start(command).wait(); }

  static const TestTable& locks() {
    static const TestTable table(Dynalite::shared().url(), "locks");
    return table;
  }

  const TestTable& table = locks();
  ScratchDir folder;
};

BOOST_FIXTURE_TEST_CASE(the_link_locks_the_first_word_and_tries_once, DynalockLink) {
  auto holder = start({"sh", "-c", "echo holding; cat; exit 7"});
  BOOST_TEST_REQUIRE(holder.prints("holding"));
  BOOST_TEST(call({"sh", "-c", "true"}).exited(253));
  BOOST_TEST(!old_takes(table, "sh"));
  holder.close_input();
  BOOST_TEST(holder.wait().exited(7));
  BOOST_TEST(old_takes(table, "sh"));
  BOOST_TEST(call({"sh", "-c", "true"}).exited(253));
}

BOOST_FIXTURE_TEST_CASE(the_link_has_no_flags_and_adds_no_output, DynalockLink) {
  const auto result = call({"echo", "--help", "--", "-n", "--store=x"});
  BOOST_TEST(result.out == "--help -- -n --store=x\n");
  BOOST_TEST(result.err == "");
  BOOST_TEST(call({"echo one | tr o O"}).out == "One\n");
  BOOST_TEST(call({"--version"}).exited(127));
  BOOST_TEST(call({}).exited(255));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
