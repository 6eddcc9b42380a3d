#pragma once

#include <list>
#include <random>

#include "chaos/caller.h"
#include "chaos/fenced_counter.h"
#include "support/tcp_relay.h"

namespace holdfast::testing {

/// Gives the URL of a store, as reached through that port.
using StoreThrough = std::function<std::string(int port, const std::string& protocol)>;

struct LockUnderChaos {
  std::string name() const { return slots == 1 ? protocol : protocol + "-slots"; }

  std::string protocol;
  StoreThrough url;
  std::size_t slots = 1;
  bool has_readers = false;
  /// The server frees it when the holder's connection closes.
  bool advisory = false;
};

/// A machine that runs one caller after another, over a network link of its own.
struct Seat {
  std::optional<TcpRelay> link;
  SeenTime round_trip{};
  std::shared_ptr<ChaosCaller> caller;
  bool in_trouble = false;
};

/// Callers that keep contending for one lock, and the history that they leave.
class Contest {
public:
  /// Without a server, the port is 0.
  Contest(LockUnderChaos lock, int server_port, std::uint64_t seed);

  const LockUnderChaos& lock() const { return lock_; }
  std::list<Seat>& seats() { return seats_; }

  void fill_seats();
  /// Starts one caller that must succeed, to show that the lock is not stuck.
  void send_last_caller();
  /// True once no caller is left.
  bool advance();
  /// The server has lost, or may have lost, the seat's sessions in that time.
  void note_dropped_sessions(const Seat& seat, const Lapse& lapse) const;

  std::size_t holds() const { return history_.holds.size(); }
  std::vector<std::string> findings() const;
  std::string summary() const;
  /// Each caller's faults, hold and messages, for whoever has to explain a finding.
  const std::string& transcript() const { return transcript_; }
  void note_strike(const ChaosCaller& caller, std::string_view kind, SeenTime length);

private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  void start_caller(Seat& seat, const std::string& timeout);
  void retire(ChaosCaller& caller);

  LockUnderChaos lock_;
  std::mt19937_64 random_;
  FencedCounter counter_;
  std::list<Seat> seats_;
  /// Also those that have left their seats, but whose commands could still be running.
  std::multimap<const Seat*, std::shared_ptr<ChaosCaller>> callers_;
  int started_ = 0;
  int last_caller_ = 0;
  History history_;
  std::map<int, int> exit_codes_;
  std::vector<std::string> bad_exits_;
  std::string transcript_;
};

}  // namespace holdfast::testing
