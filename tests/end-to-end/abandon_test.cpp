// `run_while_held`, for callers that can give the work up.
#include <fcntl.h>
#include <boost/test/unit_test.hpp>

#include "cli/terminal_log.h"
#include "os/system.h"
#include "run/acquisition.h"
#include "run/guarded_run.h"
#include "support/folder_store.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(abandon, FolderStore)

/// Drains a pipe, and is never set.
struct Pump final : Event {
  Pump() { fcntl(pipe.read_end.get(), F_SETFL, O_NONBLOCK); }

  bool is_set() override {
    std::array<char, 4096> block{};
    while (true) {
      const ssize_t count = read(pipe.read_end.get(), block.data(), block.size());
      if (count <= 0) return false;
      bytes += count;
    }
  }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {pipe.read_end.handle()}; }

  Pipe pipe;
  ssize_t bytes = 0;
};

struct FirstOutput final : Event {
  explicit FirstOutput(const Pump& watched) : pump(watched) {}

  bool is_set() override { return pump.bytes > 0; }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {}; }

  const Pump& pump;
};

BOOST_AUTO_TEST_CASE(an_abandoned_command_is_stopped_and_its_output_is_drained_to_the_end) {
  TerminalLog log;
  const Runtime runtime = real_runtime(log);
  Options options(Options::Source::flags);
  options.set("store", url);
  LockStore store = open_store(options, runtime);
  auto acquired = acquire(store, read_lock_settings(options, {"deploy"}, HoldKind::watched), {});

  Pump pump;
  FirstOutput give_up(pump);
  // Far more than a pipe holds, written only after TERM.
  const auto* script = "trap 'head -c 1000000 /dev/zero; exit 9' TERM; (echo; exec sleep 100) & wait";
  const Command command{.arguments = {"sh", "-c", script}, .output = pump.pipe.write_end.get()};
  EndSignals signals;
  const auto result =
      run_while_held(std::get<Acquired>(acquired).hold, command, signals, {&pump, &give_up}, runtime);

  BOOST_TEST(result.exit_code == 9);
  BOOST_TEST(!result.loss);
  BOOST_TEST(pump.bytes == 1'000'001);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
