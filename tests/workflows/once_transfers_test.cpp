// The run-once Action with large results, and a cache that fails while they are on their way.
#include <atomic>

#include "support/fault_proxy.h"
#include "workflows/once_jobs.h"
#include "workflows/once_old_action.h"

namespace holdfast::testing {

struct OnceJobsBehindAProxy : OnceJobs {
  Leg& proxied_leg(const std::string& script, const Values& with = {}) {
    return leg(script, with, {{"ACTIONS_RESULTS_URL", proxy.url() + "/"}});
  }

  static RequestFilter naming(const std::string& in_target, const std::string& in_body = "") {
    return [=](const WebRequest& request) {
      return contains(request.target, in_target) && contains(request.body.substr(0, 500), in_body);
    };
  }

  /// The next downloads of over a megabyte break off halfway.
  void cut_downloads(int times) {
    const auto left = std::make_shared<std::atomic<int>>(times);
    const auto cut = [this, left](const WebRequest& request) {
      WebReply reply = proxy.forward(request);
      if (reply.body.size() < 1'000'000 || --*left < 0) return reply;
      reply.headers["content-length"] = std::to_string(reply.body.size());
      reply.headers["connection"] = "close";
      reply.body.resize(reply.body.size() / 2);
      cache.let_pass(time_in_a_cut);
      return reply;
    };
    proxy.intercept(with_method("GET"), cut, FaultProxy::always);
  }

  int resumed_downloads() const {
    return proxy.count([](const WebRequest& request) {
      const std::string range = request.header("range");
      return !range.empty() && std::stoul(range.substr(range.find('=') + 1)) % (8 << 20) != 0;
    });
  }

  const Values with_file{{"path", "out"}};
  std::chrono::seconds time_in_a_cut{};
  FaultProxy proxy{cache.server().url()};
};

BOOST_FIXTURE_TEST_SUITE(once_transfers, OnceJobsBehindAProxy, *needs("node"))

BOOST_AUTO_TEST_CASE(each_block_is_retried_by_itself_and_a_slow_finalize_is_waited_for) {
  std::atomic<int> tries = 0;
  const auto every_third_fails = [&](const WebRequest& request) {
    return ++tries % 3 == 0 ? WebReply{503} : proxy.forward(request);
  };
  proxy.intercept(naming("comp=block&"), every_third_fails, FaultProxy::always);
  const auto takes_11_s = [&](const WebRequest& request) {
    WebReply reply = proxy.forward(request);
    reply.delay = 11s;
    return reply;
  };
  proxy.intercept(naming("Finalize", "/files/"), takes_11_s, FaultProxy::always);
  Leg& winner = proxied_leg("head -c 50M /dev/urandom > out", with_file);
  BOOST_TEST(winner->run().exited(0));
  BOOST_TEST(tries == 10);
  BOOST_TEST(proxy.count(naming("Finalize", "/files/")) == 1);
  Leg& waiter = leg("false", with_file);
  BOOST_TEST(waiter->run().exited(0));
  BOOST_TEST((waiter.job.workspace.read("out") == winner.job.workspace.read("out")));
}

BOOST_AUTO_TEST_CASE(a_web_page_in_place_of_an_answer_is_tried_again) {
  for (const int status : {400, 403, 404}) {
    const WebReply page{status, "<html><body>Bad gateway day</body></html>"};
    const Values with{{"key", std::to_string(status)}, {"path", "out"}};
    for (const auto& filter :
         {naming("GetCacheEntry"), naming("Create", "/files/"), naming("Create", "/result/"),
          naming("Finalize", "/result/"), naming("/blobs/", "finished")})
      proxy.answer(filter, page);
    const int faults_before = proxy.faults();
    const Finished winner = proxied_leg("echo made | tee out", with)->run();
    BOOST_TEST(winner.exited(0));
    BOOST_TEST(omits(winner.out, "Enterprise"));
    proxy.answer(with_method("GET"), page, 2);
    BOOST_TEST(proxied_leg("false", with)->run().exited(0));
    BOOST_TEST(proxy.faults() - faults_before == 7);
  }
  BOOST_TEST(runs() == 3);
}

BOOST_AUTO_TEST_CASE(a_server_that_gives_nothing_but_pages_is_still_said_to_lack_the_cache) {
  proxy.answer(any_request(), {404, "404 page not found"}, FaultProxy::always);
  const Finished step = proxied_leg("true")->run();
  BOOST_TEST(step.exited(exit_unusable));
  BOOST_TEST(mentions(step.out, "only v1"));
}

BOOST_AUTO_TEST_CASE(a_download_goes_on_where_it_broke_off_even_after_its_url_has_expired) {
  Leg& winner = leg("head -c 20M /dev/urandom > out", with_file);
  BOOST_TEST_REQUIRE(winner->run().exited(0));
  time_in_a_cut = 11min;
  for (const bool ignores_ranges : {false, true}) {
    cache.service()->ignores_ranges = ignores_ranges;
    cut_downloads(3);
    Leg& waiter = proxied_leg("false", with_file);
    BOOST_TEST(waiter->run().exited(0));
    BOOST_TEST((waiter.job.workspace.read("out") == winner.job.workspace.read("out")));
    BOOST_TEST(resumed_downloads() >= 3);
    proxy.recover();
  }
}

BOOST_AUTO_TEST_CASE(a_long_stdout_arrives_whole_through_cuts_and_the_old_action_can_read_it) {
  Leg& winner =
      leg("echo ::add-mask::private; yes 'é \"line\"' | head -c 19800000; echo ::set-output name=last::1");
  BOOST_TEST_REQUIRE(winner->run().exit_code == 0);
  const std::string& output = winner->outputs["output"];
  BOOST_TEST((output.size() == 19'800'042U && output.starts_with("::add-mask::***\né \"line\"\n")));
  cut_downloads(2);
  Leg& waiter = proxied_leg("false");
  const Finished replayed = waiter->run();
  BOOST_TEST(replayed.exit_code == 0);
  BOOST_TEST((waiter->outputs["output"] == output && waiter->outputs["last"] == "1"));
  BOOST_TEST(occurrences(replayed.out, "é \"line\"\n") == 1'980'000);
  BOOST_TEST(resumed_downloads() == 2);
  BOOST_TEST((OldOnceAction{cache.server().url()}.reuse().at("output") == output));
}

BOOST_AUTO_TEST_CASE(a_job_says_at_once_that_it_waits_for_files_that_may_have_been_evicted) {
  BOOST_TEST_REQUIRE(leg("echo made > out", with_file)->run().exited(0));
  cache.service()->evict("/files/");
  Leg& waiter = leg("false", with_file);
  BOOST_TEST(waiter->start().prints("or have been evicted. Waiting for them for up to ", 20s));
  BOOST_TEST(waiter->cancel().exit_code != 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
