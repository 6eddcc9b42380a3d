// The CLI, pointed at one store:
//   const LockClient client(bucket.store_url());
//   Contender holder(client, {"deploy"});
//   BOOST_TEST_REQUIRE(holder.holds());
//   BOOST_TEST(client.finds_busy("deploy"));
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>

#include "support/process.h"

namespace holdfast::testing {

// Spelt out here, not taken from src/, because users' scripts depend on the numbers.
inline constexpr int exit_usage = 64;
inline constexpr int exit_unreachable = 69;
inline constexpr int exit_busy = 75;
inline constexpr int exit_lost = 76;
inline constexpr int exit_denied = 77;
inline constexpr int exit_unusable = 78;
inline constexpr int exit_superseded = 79;

/// Short enough to wait out, and long enough to be renewed on a loaded machine.
inline constexpr auto short_lease = 4s;
inline constexpr const char* short_lease_option = "--lease=4s";

class LockClient {
public:
  explicit LockClient(std::string store_url, EnvChanges env = {});

  /// The whole command line and its options, for `arguments` that start with the subcommand.
  Words command(const Words& arguments) const;
  const std::string& store_url() const { return store_url_; }
  const EnvChanges& env() const { return env_; }

  Process start(const Words& arguments) const;
  Finished call(const Words& arguments) const;
  /// Gives the key. Throws unless it succeeds.
  std::string acquire(const Words& arguments) const;
  /// What `status NAME --json` prints. Throws unless it succeeds.
  nlohmann::json status(const std::string& name) const;

  /// One attempt, which gives the lock back at once.
  Finished try_lock(const std::string& name) const;
  boost::test_tools::assertion_result finds_free(const std::string& name) const;
  boost::test_tools::assertion_result finds_busy(const std::string& name) const;
  /// Waits for the lock, for less than the default lease.
  boost::test_tools::assertion_result gets_soon(const std::string& name) const;

private:
  std::string store_url_;
  EnvChanges env_;
};

/// `holdfast run` with a command that lasts until `finish`.
class Contender : public Process {
public:
  /// `arguments` are the options and names.
  Contender(const LockClient& client, const Words& arguments);

  /// Wait for the event.
  boost::test_tools::assertion_result holds();
  boost::test_tools::assertion_result queues_at(int place);
  /// Does not wait.
  bool has_held() const;

  /// These wait until it holds.
  pid_t command_pid();
  std::int64_t fence();
  std::string slot();
  std::string key();

  Finished finish();

private:
  std::string reported(size_t line);
};

}  // namespace holdfast::testing
