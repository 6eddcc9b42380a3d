#pragma once

#include <list>

#include "end-to-end/signal_tools.h"
#include "support/folder_store.h"

namespace holdfast::testing {

/// A fixture: a local store, and tools to run under its lock "deploy".
struct ToolsUnderLock : FolderStore {
  /// Starts `holdfast run` on a line of sh, and requires that the tools with `names` start.
  Process& run(const Words& options, const std::string& line, const Words& names) {
    return start(client.command(concat(concat({"run"}, options), {"deploy", "-c", line})), names);
  }

  Process& start(const Words& command, const Words& names) {
    Process& holder = holders.emplace_back(command, tools.options());
    const auto has_started = [&] { return tools.files.has(names.at(0) + ".pid"); };
    BOOST_TEST(eventually([&] { return has_started() || !holder.running(); }));
    BOOST_TEST_REQUIRE(has_started(), "the command did not start: " << holder.err());
    for (const std::string& name : names) BOOST_TEST_REQUIRE(tools.starts(name));
    return holder;
  }

  void evict(const std::string& name = "deploy") const {
    BOOST_TEST_REQUIRE(client.call({"unlock", name, "--force"}).exited(0));
  }

  /// Whether a rival waits for all of `time` in vain.
  boost::test_tools::assertion_result stays_busy_for(std::chrono::seconds time) const {
    return client.call({"run", "-w", std::to_string(time.count()), "deploy", "--", "true"}).exited(exit_busy);
  }

  SignalTools tools;
  std::list<Process> holders;
};

}  // namespace holdfast::testing
