// A git server whose replies are lost, damaged or untrue.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "end-to-end/proxied_repository.h"
#include "stores/git/packets.h"
#include "support/text.h"
#include "support/turns.h"

namespace holdfast::testing {

struct GitFaults : ProxiedRepository {
  GitFaults() {
    BOOST_TEST_REQUIRE(direct.finds_free("deploy"));
    ref = repository.refs().at(0);
  }

  /// The next `times` replies are the server's own, once `change` has been at them.
  void change_replies(const RequestFilter& filter, const std::function<void(WebReply&)>& change,
                      int times = 1) {
    const auto changed = [this, change](const WebRequest& request) {
      WebReply reply = proxy.forward(request);
      reply.headers.erase("content-length");
      change(reply);
      return reply;
    };
    proxy.intercept(filter, changed, times);
  }

  static std::string ref_in(const WebRequest& push) {
    return push.body.substr(86, push.body.find('\0') - 86);
  }

  void ignore_old_ids(bool guards_creation) {
    const auto with_true_old_id = [this, guards_creation](WebRequest request) {
      const std::string id = repository.git({"for-each-ref", "--format=%(objectname)", ref_in(request)});
      if (!id.empty() && !(guards_creation && request.body.substr(4, 40) == std::string(40, '0')))
        request.body.replace(4, 40, id);
      return proxy.forward(request);
    };
    proxy.intercept(is_git_push, with_true_old_id, FaultProxy::always);
  }

  [[nodiscard]] WebReply refusal(const std::string& words) const { return refusal_for(ref, words); }

  static WebReply refusal_for(const std::string& ref, const std::string& words) {
    const std::string report =
        git::packet("unpack ok\n") + git::packet(fmt::format("ng {} {}\n", ref, words)) + "0000";
    return {.body = git::packet("\1" + report) + "0000",
            .headers = {{"Content-Type", "application/x-git-receive-pack-result"}}};
  }

  [[nodiscard]] std::size_t holds_in_history() const {
    return nlohmann::json::parse(direct.call({"history", "deploy", "--json"}).out).size();
  }

  std::string ref;
};

BOOST_FIXTURE_TEST_SUITE(git_faults, GitFaults, *needs_git_server())

BOOST_AUTO_TEST_CASE(a_grant_and_a_release_whose_replies_are_lost_count_once) {
  proxy.drop_reply(is_git_push, 2);
  Contender holder(client, {"-n", "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  BOOST_TEST(direct.finds_busy("deploy"));
  proxy.drop_reply(is_git_push, 2);
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(proxy.faults() >= 3);
  BOOST_TEST(holds_in_history() == 2U);
  BOOST_TEST(direct.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(a_push_that_lands_is_found_whatever_its_report_says) {
  for (const std::string& report : {refusal("failure").body, std::string("0000"), std::string()}) {
    change_replies(is_git_push, [report](WebReply& reply) { reply.body = report; }, 2);
    BOOST_TEST(client.finds_free("deploy"));
  }
  BOOST_TEST(proxy.faults() == 6);
  BOOST_TEST(holds_in_history() == 4U);
  BOOST_TEST(direct.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(a_push_that_fails_in_passing_is_tried_again_and_is_no_busy_lock) {
  proxy.answer(is_git_push, refusal("failure"), 2);
  proxy.answer(is_git_push, {.status = 502});
  BOOST_TEST(client.finds_free("deploy"));
  BOOST_TEST(proxy.faults() == 3);
}

BOOST_AUTO_TEST_CASE(contenders_take_turns_although_every_third_reply_is_lost) {
  const auto count = std::make_shared<int>();
  proxy.drop_reply([count](const WebRequest&) { return ++*count % 3 == 0; }, 30);
  Turns turns;
  for (int contender = 0; contender < 4; ++contender) turns.add(client, {"--timeout-poll=500ms", "deploy"});
  BOOST_TEST(turns.never_overlapped());
  BOOST_TEST(turns.fences_rose());
  BOOST_TEST(proxy.faults() > 8);
  BOOST_TEST(repository.is_sound());
}

BOOST_AUTO_TEST_CASE(no_damaged_reply_makes_a_held_lock_look_free) {
  direct.acquire({"deploy"});
  const std::vector<std::function<void(WebReply&)>> damages{
      [](WebReply& reply) { reply.body.clear(); },
      [](WebReply& reply) { reply.body.resize(reply.body.size() - 4); },
      [](WebReply& reply) { reply.body = git::packet("ERR upload-pack: not our ref"); },
      [](WebReply& reply) { reply.body.at(reply.body.size() / 5) = '~'; }};
  for (const auto& damage : damages) {
    change_replies(is_git_listing, damage);
    change_replies(is_git_fetch, damage);
    BOOST_TEST(client.finds_busy("deploy"));
  }
  BOOST_TEST(proxy.faults() == 8);
  BOOST_TEST(proxy.count(is_git_push) == 0);
}

BOOST_AUTO_TEST_CASE(another_commit_than_the_one_asked_for_is_not_believed) {
  const std::string when_free = repository.git({"rev-parse", ref});
  direct.acquire({"deploy"});
  const std::string when_held = repository.git({"rev-parse", ref});
  const auto swapped = [&](WebRequest request) {
    request.body = replaced(request.body, when_held, when_free);
    return proxy.forward(request);
  };
  proxy.intercept(is_git_fetch, swapped, FaultProxy::always);
  const Finished result = client.try_lock("deploy");
  BOOST_TEST(result.exited(exit_unreachable));
  BOOST_TEST(mentions(result.err, "lacks the commit"));
  BOOST_TEST(proxy.count(is_git_push) == 0);
}

BOOST_AUTO_TEST_CASE(a_reply_that_is_too_large_or_has_no_date_is_refused) {
  change_replies(is_git_fetch, [](WebReply& reply) { reply.body.append(std::size_t{9} << 20, '0'); });
  const Finished too_large = client.try_lock("deploy");
  BOOST_TEST(too_large.exited(exit_unusable));
  BOOST_TEST(mentions(too_large.err, "over the limit"));
  change_replies(is_git_listing, [](WebReply& reply) { reply.headers["date"] = "never"; });
  const Finished undated = client.try_lock("deploy");
  BOOST_TEST(undated.exited(exit_unusable));
  BOOST_TEST(mentions(undated.err, "no Date"));
}

BOOST_AUTO_TEST_CASE(a_server_that_ignores_the_old_id_is_refused_before_any_work) {
  // One ignores it on every push. The other still refuses to create a ref twice.
  for (const bool guards_creation : {false, true}) {
    proxy.recover();
    ignore_old_ids(guards_creation);
    const Finished result = client.call({"run", guards_creation ? "one" : "other", "--", "echo", "ran"});
    BOOST_TEST(result.exited(exit_unusable));
    BOOST_TEST(result.out == "");
    BOOST_TEST(mentions(result.err, "ignores conditional writes"));
    BOOST_TEST(omits(result.err, "protocol=classic"));
    BOOST_TEST(client.call({"check"}).exited(exit_unusable));
  }
}

BOOST_AUTO_TEST_CASE(a_probe_that_fails_for_another_reason_proves_nothing) {
  for (const auto& [words, times] : {std::pair{"failure", 3}, {"hiccup", 2}}) {
    proxy.recover();
    proxy.intercept(is_git_push, [&](const WebRequest& creation) { return proxy.forward(creation); });
    proxy.intercept(
        is_git_push, [reason = words](const WebRequest& probe) { return refusal_for(ref_in(probe), reason); },
        times);
    ignore_old_ids(/*guards_creation=*/false);
    BOOST_TEST(mentions(client.call({"run", "-w30", words, "--", "true"}).err, "ignores conditional writes"));
  }
}

BOOST_AUTO_TEST_CASE(a_host_with_words_of_its_own_for_a_lost_race_works) {
  const auto terse = [&](const WebRequest& push) {
    const WebReply reply = proxy.forward(push);
    return contains(reply.body, "ng refs/") ? refusal_for(ref_in(push), "lock error") : reply;
  };
  proxy.intercept(is_git_push, terse, FaultProxy::always);
  Turns turns;
  for (int contender = 0; contender < 3; ++contender) turns.add(client, {"new"});
  BOOST_TEST(turns.never_overlapped());
  BOOST_TEST(client.call({"check"}).exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
