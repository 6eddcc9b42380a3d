// Uploads and downloads over a link that fails, in simulated time.
#include <boost/test/unit_test.hpp>

#include "once/transfer/download.h"
#include "once/transfer/upload.h"
#include "simulation/simulated_process.h"
#include "support/seeds.h"
#include "unit/refusal.h"

namespace holdfast::testing {

/// A link that moves a chunk a second on each connection, except while it is cut.
struct FailingLink {
  static constexpr std::size_t chunk = 100;
  static constexpr std::size_t block = 20 * chunk;
  static constexpr Duration timeout = 30s;

  explicit FailingLink(std::size_t blocks, std::int64_t seed = 1)
      : random(seed), bytes(blocks * block - 7, '\0') {
    for (char& byte : bytes) byte = static_cast<char>(random.next());
  }

  void move_a_chunk(const Pulse& pulse) {
    if (is_cut(scheduler.now())) throw Error(Fault::unreachable, "Cut.");
    scheduler.sleep_until(scheduler.now() + 1s);
    pulse();
    ++chunks_moved;
  }

  /// Returns the error's message, if there is one.
  std::string run(const std::function<void(Transfer&)>& work) {
    std::string outcome;
    scheduler.spawn(0s, [&] {
      SimulatedProcess process(scheduler, random, {});
      ProgressMeter progress("Moving", bytes.size(), {}, process.runtime());
      Transfer transfer(timeout, progress, process.runtime());
      outcome = refusal_of([&] { work(transfer); }, Fault::unreachable);
      has_shown_progress = process.has_said(" kB/s.");
    });
    scheduler.run();
    return outcome;
  }

  std::string upload() {
    std::map<std::size_t, std::string> stored;
    SendBlock send = [&](std::size_t number, const Source& part, const Pulse& pulse) {
      std::string received;
      for (; received.size() < part.size; move_a_chunk(pulse))
        received += bytes_of(part_of(part, received.size(), chunk));
      if (refuses(number)) throw Error(Fault::unreachable, "Refused.");
      stored[number] = received;
    };
    const Blocks blocks = [&](std::size_t number) {
      return number * block < bytes.size() ? std::optional(source_of(bytes.substr(number * block, block)))
                                           : std::nullopt;
    };
    std::string outcome =
        run([&](Transfer& transfer) { upload_in_blocks(blocks, transfer, [&] { return send; }); });
    for (const auto& [number, part] : stored) arrived += part;
    return outcome;
  }

  /// The store has `stored`, and should have had `bytes`.
  std::string download(const std::string& stored, bool ignores_ranges = false) {
    FetchRange fetch = [&](const ByteRange& range, const PlacedSink& sink, const Pulse& pulse) {
      const std::size_t end = std::min(stored.size(), ignores_ranges ? stored.size() : range.end.value());
      for (std::size_t at = ignores_ranges ? 0 : range.start; at < end; at += chunk) {
        move_a_chunk(pulse);
        sink(at, std::string_view(stored).substr(at, std::min(chunk, end - at)));
      }
    };
    return run([&](Transfer& transfer) {
      Download download({bytes.size(), block, [&] { return fetch; }, Error(Fault::unusable, "Short.")},
                        transfer);
      arrived = bytes_of(download.source());
    });
  }

  Scheduler scheduler;
  SeededRandom random;
  std::string bytes;
  std::string arrived;
  std::function<bool(Duration)> is_cut = [](Duration /*now*/) { return false; };
  std::function<bool(std::size_t)> refuses = [](std::size_t /*block*/) { return false; };
  std::size_t chunks_moved = 0;
  bool has_shown_progress = false;
};

BOOST_AUTO_TEST_SUITE(transfers)

constexpr const char* no_error = "(accepted)";

BOOST_AUTO_TEST_CASE(only_a_block_that_failed_is_sent_again_and_four_go_at_once) {
  FailingLink link(12);
  int tries = 0;
  link.refuses = [&](std::size_t /*block*/) { return ++tries % 3 == 0; };
  BOOST_TEST(link.upload() == no_error);
  BOOST_TEST((link.arrived == link.bytes && link.has_shown_progress));
  BOOST_TEST(tries == 17);
  BOOST_TEST((link.scheduler.now() < 17 * 20s / 2));
}

BOOST_AUTO_TEST_CASE(cuts_that_are_shorter_than_the_timeout_never_end_a_transfer) {
  for (const auto seed : seeds(50)) {
    for (const bool is_upload : {true, false}) {
      FailingLink link(1 + seed % 9, seed);
      const Duration good = link.random.between(is_upload ? 25s : 4s, 60s);
      const Duration cut = link.random.between(1s, 25s);
      const Duration start = link.random.between(0s, good);
      link.is_cut = [&](Duration now) { return (now + start) % (good + cut) >= good; };
      BOOST_TEST((is_upload ? link.upload() : link.download(link.bytes)) == no_error, "seed " << seed);
      BOOST_TEST((link.arrived == link.bytes));
      BOOST_TEST((is_upload || link.chunks_moved == count_blocks(link.bytes.size(), FailingLink::chunk)));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_timeout_counts_from_the_failure) {
  for (const bool is_upload : {true, false}) {
    FailingLink link(40);
    link.is_cut = [](Duration now) { return now > 100s; };
    BOOST_TEST((is_upload ? link.upload() : link.download(link.bytes)) == "Cut.");
    BOOST_TEST((link.scheduler.now() >= 130s && link.scheduler.now() < 136s));
  }
}

BOOST_AUTO_TEST_CASE(a_store_that_takes_a_block_and_then_always_refuses_it_is_given_up_on) {
  FailingLink link(3);
  link.refuses = [](std::size_t block) { return block == 1; };
  BOOST_TEST(link.upload() == "Refused.");
}

BOOST_AUTO_TEST_CASE(a_server_that_ignores_ranges_still_gives_the_right_bytes) {
  FailingLink link(9);
  link.is_cut = [](Duration now) { return now > 10s && now < 12s; };
  BOOST_TEST(link.download(link.bytes + "and more", true) == no_error);
  BOOST_TEST((link.arrived == link.bytes));
}

BOOST_AUTO_TEST_CASE(too_few_bytes_are_an_error_and_no_reason_to_wait) {
  FailingLink link(2);
  BOOST_TEST(link.download(link.bytes.substr(1)) == "(another kind of fault)");
  BOOST_TEST((link.scheduler.now() < FailingLink::timeout));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
