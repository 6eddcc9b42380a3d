// Programs that stand for a tool such as Terraform, and note each signal that they get:
//   SignalTools tools;
//   Process holder(client.command({"run", "deploy", "-c", "$TOOL apply"}), tools.options());
//   BOOST_TEST_REQUIRE(tools.starts("apply"));
//   holder.signal(SIGTERM);
//   BOOST_TEST(tools.gets("apply", SIGTERM));
#pragma once

#include <string>
#include <vector>

#include "support/lock_client.h"

namespace holdfast::testing {

using Signals = std::vector<int>;

/// How long to wait for what takes a moment, such as the delivery of a signal.
inline constexpr auto a_generous_moment = 10s;

/// `$TOOL NAME` starts one, which catches every signal and goes on. `$TOOL NAME fragile` dies of its first
/// signal. Each exits 0 once it is told to finish, or once this object is gone.
class SignalTools {
public:
  SignalTools();

  /// For a process that starts tools. It runs in their folder, and its `$SHELL` is sh.
  ProcessOptions options(EnvChanges more = {}) const;

  /// These wait for the event.
  boost::test_tools::assertion_result starts(const std::string& name) const;
  boost::test_tools::assertion_result gets(const std::string& name, int signal,
                                           std::chrono::milliseconds bound = a_generous_moment) const;
  bool ends(const std::string& name, std::chrono::milliseconds bound = a_generous_moment) const;

  /// In the order of their arrival.
  Signals signals(const std::string& name) const;
  /// Lets it note what has been sent to it so far, and then gives its signals.
  Signals settled_signals(const std::string& name) const;
  bool is_running(const std::string& name) const;
  pid_t pid(const std::string& name) const { return std::stoi(files.read(name + ".pid")); }
  void finish(const std::string& name) const { files.write(name + ".finish"); }

  /// Waits for the lock "deploy". The next holder's command does the looking, so no moment passes unseen.
  boost::test_tools::assertion_result gone_before_next_holder(const LockClient& client,
                                                              const std::string& name) const;

  ScratchDir files;
};

}  // namespace holdfast::testing
