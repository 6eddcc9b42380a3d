#include "chaos/chaos.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <csignal>
#include <fstream>
#include <iostream>

#include "base/text.h"
#include "chaos/distances.h"
#include "support/project_paths.h"
#include "support/seeds.h"

namespace holdfast::testing {
namespace {

enum class Strike {
  kill,
  kill_guard,
  kill_witness,
  terminate,
  pause,
  freeze,
  cut,
  silence,
  withhold_replies,
  restart
};
constexpr std::array strike_names{"kill",   "kill guard", "kill witness", "terminate",       "pause",
                                  "freeze", "cut",        "silence",      "withhold replies"};

constexpr std::int64_t usual_chaos_seconds = 10;
/// On average, for each lock. Most faults stall a lock for a lease, so more of them would leave few holds.
constexpr SeenTime between_strikes = 4s;
/// Time for Holdfast to kill what its guard has left, and for another caller to take over.
constexpr SeenTime after_guards_death = 2s;

class Chaos {
public:
  Chaos(ServerUnderChaos server, const std::vector<LockUnderChaos>& locks, std::uint64_t seed)
      : server_(std::move(server)), random_(seed) {
    for (const auto& lock : locks) contests_.emplace_back(lock, server_.port, random_());
  }
  Chaos(const Chaos&) = delete;
  Chaos& operator=(const Chaos&) = delete;
  /// After a failure, nothing may be left frozen.
  ~Chaos() {
    for (const auto& [time, remedy] : remedies_) remedy();
  }

  /// Deals whole decks of faults, so that even a short run has one of each kind.
  void rage(SeenTime length) {
    contend_until([this] { return std::ranges::all_of(contests_, &Contest::holds); });
    const auto deck = whole_deck();
    const auto decks =
        std::max<std::int64_t>(1, length * std::ssize(contests_) / between_strikes / std::ssize(deck));
    const SeenTime gap = length / decks / std::ssize(deck);
    for (std::int64_t dealt = 0; dealt < decks; ++dealt) {
      for (const Strike kind : shuffled(deck)) {
        strike(kind);
        contend_until([next = seen_now() + gap / 2 + up_to(gap)] { return seen_now() >= next; });
      }
    }
  }

  void calm_down() {
    const auto all_gone = [this] { return advance() && remedies_.empty(); };
    if (!eventually(all_gone, 2 * patience)) throw std::runtime_error("A caller never ended.");
    for (Contest& contest : contests_) contest.send_last_caller();
    if (!eventually(all_gone)) throw std::runtime_error("A last caller never ended.");
  }

  const std::list<Contest>& contests() const { return contests_; }
  int strikes() const { return strikes_; }

private:
  std::vector<Strike> whole_deck() const {
    using enum Strike;
    if (server_.port == 0) return {kill, kill_guard, kill_witness, terminate, pause, freeze};
    return {kill,   kill_guard, kill_witness, terminate,        pause,
            freeze, cut,        silence,      withhold_replies, restart};
  }

  std::vector<Strike> shuffled(std::vector<Strike> deck) {
    std::ranges::shuffle(deck, random_);
    return deck;
  }

  SeenTime up_to(SeenTime most) { return SeenTime(random_() % most.count()); }

  bool advance() {
    while (!remedies_.empty() && remedies_.begin()->first <= seen_now())
      remedies_.extract(remedies_.begin()).mapped()();
    bool all_gone = true;
    for (Contest& contest : contests_) all_gone = contest.advance() && all_gone;
    return all_gone;
  }

  void contend_until(const std::function<bool()>& done, const char* failure = "A lock was never held.") {
    const auto step = [&] {
      advance();
      for (Contest& contest : contests_) contest.fill_seats();
      return done();
    };
    if (!eventually(step)) throw std::runtime_error(failure);
  }

  void strike(Strike kind) {
    Contest& contest = *std::next(contests_.begin(), static_cast<int>(random_() % contests_.size()));
    const bool at_holder = random_() % 4 != 0;
    const SeenTime length = random_() % 2 == 0 ? past_the_lease : 200ms + up_to(short_lease);
    ++strikes_;
    if (kind == Strike::restart) return restart_server();
    if (kind == Strike::kill_guard || kind == Strike::kill_witness)
      return contend_until([&] { return kill_helper(kind, contest); },
                           "No holder had a guard and a witness to kill.");
    Seat* seat = nullptr;
    contend_until([&] { return (seat = find_victim(contest, at_holder)) != nullptr; });
    strike_seat(kind, contest, *seat, kind == Strike::freeze ? past_the_lease : length);
  }

  /// Only a holder has these processes. False if the lock has no holder to strike just now.
  bool kill_helper(Strike kind, Contest& contest) {
    for (Seat& seat : contest.seats()) {
      const TracedWork& work = seat.caller->work();
      if (seat.in_trouble || !seat.caller->running() || !work.is_in_full_swing()) continue;
      if (!kill_alone(kind == Strike::kill_guard ? work.guard() : work.witness())) continue;
      contest.note_strike(*seat.caller, strike_names.at(static_cast<std::size_t>(kind)), {});
      if (kind == Strike::kill_witness) return true;
      seat.caller->work_until(seen_now() + after_guards_death);
      // Nobody is left to stop the work if Holdfast is struck too before it has done so.
      seat.in_trouble = true;
      remedies_.emplace(seen_now() + after_guards_death, [&seat] { seat.in_trouble = false; });
      return true;
    }
    return false;
  }

  static Seat* find_victim(Contest& contest, bool holder) {
    Seat* victim = nullptr;
    for (Seat& seat : contest.seats()) {
      if (!seat.in_trouble && (victim == nullptr || seat.caller->has_held() == holder)) victim = &seat;
    }
    return victim;
  }

  void strike_seat(Strike kind, Contest& contest, Seat& seat, SeenTime length) {
    const auto caller = seat.caller;
    const SeenTime start = seen_now();
    contest.note_strike(*caller, strike_names.at(static_cast<std::size_t>(kind)), length);
    const auto in_the_end = [&](const std::function<void()>& remedy) {
      seat.in_trouble = true;
      remedies_.emplace(start + length, [&seat, remedy] {
        remedy();
        seat.in_trouble = false;
      });
    };
    if (kind != Strike::terminate)
      caller->work_until(start + (kind == Strike::kill ? past_the_lease : length) + 500ms);

    switch (kind) {
      case Strike::kill:
        return caller->signal(SIGKILL);
      case Strike::terminate:
        return caller->signal(SIGTERM);
      case Strike::pause:
        caller->signal(SIGSTOP);
        return in_the_end([caller] { caller->signal(SIGCONT); });
      case Strike::freeze:
        caller->freeze();
        remedies_.emplace(start + length - 300ms, [caller] { caller->thaw_command(); });
        return in_the_end([caller] { caller->thaw_the_rest(); });
      case Strike::cut:
        cut_connections(*seat.link);
        // A cut closes both ends at once and drops what is on the way, so the link adds nothing here.
        contest.note_dropped_sessions(seat, {start, seen_now()});
        break;
      default:
        seat.link->set(kind == Strike::silence ? TcpRelay::Mode::silent : TcpRelay::Mode::holding_replies);
    }
    in_the_end([&seat] { seat.link->set(TcpRelay::Mode::passing); });
  }

  /// The relay works on its own thread, and has cut the others by the time it has cut a new one.
  static void cut_connections(TcpRelay& link) {
    link.set(TcpRelay::Mode::cutting);
    const OpenFd probe(connect_to_loopback(link.port()));
    char byte = 0;
    recv(probe.get(), &byte, 1, 0);
  }

  void restart_server() {
    const SeenTime start = seen_now();
    server_.restart();
    for (Contest& contest : contests_) {
      // The old server's last replies and its hang-up still have to cross the link, one way.
      for (Seat& seat : contest.seats())
        contest.note_dropped_sessions(seat, {start, seen_now() + seat.round_trip / 2});
    }
  }

  ServerUnderChaos server_;
  std::mt19937_64 random_;
  std::list<Contest> contests_;
  std::multimap<SeenTime, std::function<void()>> remedies_;
  int strikes_ = 0;
};

std::string report_findings(const Contest& contest) {
  const auto findings = contest.findings();
  if (findings.empty()) return {};
  const auto file =
      build_dir() / fmt::format("tests/reports/chaos-{}-{}.log", getpid(), contest.lock().name());
  std::ofstream(file) << contest.transcript();
  return fmt::format("\n{}, told in full in {}:\n{}", contest.lock().name(), file.string(),
                     join(findings, "\n"));
}

}  // namespace

std::vector<LockUnderChaos> queue_locks(const std::string& protocol, const StoreThrough& url) {
  return {{.protocol = protocol, .url = url, .has_readers = true},
          {.protocol = protocol, .url = url, .slots = 2}};
}

boost::test_tools::assertion_result survives_chaos(const ServerUnderChaos& server,
                                                   const std::vector<LockUnderChaos>& locks) {
  const std::chrono::seconds length(test_setting("HOLDFAST_TEST_CHAOS_SECONDS", usual_chaos_seconds));
  Chaos chaos(server, locks, first_seed());
  chaos.rage(length);
  chaos.calm_down();

  std::cout << fmt::format("Seed {}, {} faults, {}\n", first_seed(), chaos.strikes(),
                           server.port == 0 ? "no network" : describe_round_trips());
  std::string findings;
  for (const Contest& contest : chaos.contests()) {
    std::cout << "  " << contest.summary() << "\n";
    findings += report_findings(contest);
  }
  boost::test_tools::assertion_result result(findings.empty());
  result.message() << findings;
  return result;
}

}  // namespace holdfast::testing
