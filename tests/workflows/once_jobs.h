// Jobs that use the run-once Action with one key, and share a cache.
#pragma once

#include "support/cache_stand_in.h"
#include "support/lock_client.h"
#include "support/needs.h"
#include "support/text.h"
#include "workflows/runner.h"

namespace holdfast::testing {

struct OnceJobs {
  struct Leg {
    Job job;
    Step* step = nullptr;
    Step* operator->() const { return step; }
  };

  /// The script is counted each time it starts. It may wait for `finish_script` by calling `linger`.
  Leg& leg(const std::string& script, const Values& with = {}, const EnvChanges& env = {}) {
    Leg& added = legs.emplace_back();
    for (const EnvChanges& changes : {cache.variables(), EnvChanges{{"SHARED", shared.path()}}, env}) {
      for (const auto& [name, value] : changes) added.job.env[name] = value;
    }
    const std::string start =
        R"(linger() { echo started; timeout --foreground 100 sh -c 'until [ -e "$SHARED/finish" ]; do sleep 0.05; done'; }
      echo >> "$SHARED/runs"
    )";
    const Values usual{{"key", "build"},
                       {"run", start + script},
                       {"job-id", std::to_string(legs.size())},
                       {"github-token", "dummy-github-token"}};
    added.step = &added.job.uses("run-once", merged(usual, with));
    return added;
  }

  /// A winner whose script is running, and a waiter that has seen it.
  std::pair<Leg&, Leg&> race(const std::string& script, const Values& with = {}) {
    Leg& winner = leg(script, with);
    BOOST_TEST_REQUIRE(winner->start().prints("started"));
    Leg& waiter = leg(script, with);
    BOOST_TEST_REQUIRE(waiter->start().prints("held by Deploy #41, job ship"));
    return {winner, waiter};
  }

  void finish_script() const { shared.write("finish"); }
  int runs() const { return occurrences(shared.read("runs"), "\n"); }

  std::string everything_cached() {
    std::string all;
    for (const auto& [key, blob] : cache.service()->contents()) all += blob;
    return all;
  }

  const EnvChanges rerun{{"GITHUB_RUN_ATTEMPT", "2"}};
  const EnvChanges later_run{{"GITHUB_RUN_ID", "901"}};
  CacheStandIn cache;
  ScratchDir shared;
  const Values with_store{{"store", "file://" + (shared / "store").string()}};
  std::list<Leg> legs;
};

}  // namespace holdfast::testing
