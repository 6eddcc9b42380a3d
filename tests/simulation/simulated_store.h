#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lock/record_store.h"
#include "simulation/simulated_process.h"

namespace holdfast::testing {

enum class CompareAndSwap {
  atomic,
  /// Checks the condition, and writes a moment later whatever has happened since.
  racy,
  ignored,
};

/// One caller's link, which adds to the store's own latency.
struct Distance {
  Duration round_trip{};
  /// Each round trip takes up to this much longer.
  Duration jitter{};
  /// Until then the caller is next to the store.
  Duration from{};
};

struct StoreBehaviour {
  /// Each way.
  Duration least_latency = 5ms;
  Duration most_latency = 40ms;
  /// Of the store's clock.
  Duration resolution = 1s;
  /// Clients have to verify its conditions first, as on S3.
  bool distrusted = true;
  CompareAndSwap compare_and_swap = CompareAndSwap::atomic;

  std::size_t capacity = limits::record_bytes;
  StorePace pace;
  /// It refuses a write that comes sooner than this after the last one to that record, and does not say so
  /// beforehand.
  Duration between_writes{};
  bool counts_failed_conditions = false;
  /// Every other request of a caller goes to a second front end, whose clock is this far ahead.
  Duration second_clock_ahead{};
  /// A fault to be caught: callers take each reply's time as it is.
  bool believes_every_clock = false;
  /// A fault to be caught: callers see each record as this changes it, and so act as if a rule were missing.
  std::function<std::string(const std::string& bytes)> distorts;

  /// No fault starts after this.
  Duration faults_until{};
  /// A request is lost, late or sent twice, or its reply is lost or late.
  int fault_one_in = 0;
  Duration longest_delay{};
  /// Nothing gets through between these.
  Duration outage_from{};
  Duration outage_until{};
};

/// Records in memory, behind a network that loses, delays and repeats.
class SimulatedStore {
public:
  SimulatedStore(Scheduler& scheduler, SeededRandom& random, const StoreBehaviour& behaviour)
      : scheduler_(scheduler), random_(random), behaviour_(behaviour) {}

  std::unique_ptr<RecordStore> connect(SimulatedProcess& process, const Distance& distance = {});

  void preload(const RecordId& id, const std::string& bytes) { put(id, {bytes, "preloaded"}); }

  /// As a lifecycle rule would.
  void erase(const RecordId& id) { objects_.erase({id.kind, id.name}); }

  [[nodiscard]] int reads() const { return reads_; }
  [[nodiscard]] int writes() const { return writes_; }

  /// As a git host counts them, to which a read that finds a new version is two requests.
  struct RequestTimes {
    std::vector<Duration> reads;
    std::vector<Duration> writes;
  };
  [[nodiscard]] const RequestTimes& request_times() const { return request_times_; }

  /// Told of each write that is applied.
  std::function<void(const RecordId&, const std::string& bytes)> on_change;

private:
  class Connection;
  struct Object {
    std::string bytes;
    Version version;
  };

  Snapshot serve_read(const RecordId& id);
  /// Nothing if the write came too soon.
  std::optional<WriteResult> serve_write(const RecordId& id, const std::string& bytes, const Version& seen);
  void put(const RecordId& id, const Object& object);

  Scheduler& scheduler_;
  SeededRandom& random_;
  StoreBehaviour behaviour_;
  std::map<std::pair<RecordKind, std::string>, Object> objects_;
  std::map<std::pair<RecordKind, std::string>, Duration> next_write_allowed_;
  int reads_ = 0;
  int writes_ = 0;
  RequestTimes request_times_;
};

}  // namespace holdfast::testing
