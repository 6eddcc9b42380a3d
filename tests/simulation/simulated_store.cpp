#include "simulation/simulated_store.h"

#include <optional>
#include <stdexcept>

#include "base/error.h"
#include "lock/store_clock.h"

namespace holdfast::testing {

class SimulatedStore::Connection final : public RecordStore {
public:
  /// What all connections of one caller have in common.
  struct Caller {
    SimulatedProcess& process;
    Distance distance;
    int reads = 0;
    StoreClockWatch clocks;
  };

  Connection(SimulatedStore& store, std::shared_ptr<Caller> caller)
      : store_(store), caller_(std::move(caller)), process_(caller_->process) {}

  [[nodiscard]] std::unique_ptr<RecordStore> another_connection() const override {
    return std::make_unique<Connection>(store_, caller_);
  }

  Snapshot read(const RecordId& id, const Snapshot& known, Deadline deadline) override {
    // Nothing protects a caller that has met only one of two clocks, so each meets both before it acts.
    while (store_.behaviour_.second_clock_ahead > 0s && caller_->reads < 2) read_once(id, deadline);
    Snapshot snapshot = read_once(id, deadline);
    auto& reads = store_.request_times_.reads;
    reads.insert(reads.end(), snapshot.version != known.version ? 2 : 1, store_.scheduler_.now());
    return snapshot;
  }

  WriteResult write(const RecordId& id, std::string_view bytes, const Version& seen,
                    Deadline deadline) override {
    store_.request_times_.writes.push_back(store_.scheduler_.now());
    const auto result = exchange<std::optional<WriteResult>>(
        [&store = store_, id, body = std::string(bytes), seen] { return store.serve_write(id, body, seen); },
        deadline);
    if (!result) throw Error(Fault::overloaded, "The simulated store is getting too many writes.");
    return *result;
  }

  bool remove(const RecordId& /*id*/, const Version& /*seen*/, Deadline /*deadline*/) override {
    throw std::logic_error("No lock's record is ever deleted.");
  }

  void for_each(RecordKind kind, Listing& /*listing*/,
                const std::function<void(const Snapshot&)>& visit) override {
    for (const auto& [id, object] : store_.objects_) {
      if (id.first == kind) visit(store_.serve_read({kind, id.second}));
    }
  }

  [[nodiscard]] std::string locate(const RecordId& id) const override { return "memory:" + id.name; }

  [[nodiscard]] std::size_t capacity() const override { return store_.behaviour_.capacity; }

  [[nodiscard]] StorePace pace() const override { return store_.behaviour_.pace; }

  [[nodiscard]] std::optional<Version> impossible_version() const override {
    if (!store_.behaviour_.distrusted) return std::nullopt;
    return "impossible";
  }

private:
  enum class Mishap { request_lost, request_late, sent_twice, reply_lost, reply_late, none };

  Snapshot read_once(const RecordId& id, Deadline deadline) {
    const Instant asked = process_.now();
    auto snapshot = exchange<Snapshot>([&store = store_, id] { return store.serve_read(id); }, deadline);
    if (caller_->reads++ % 2 == 1) snapshot.now += store_.behaviour_.second_clock_ahead;
    const auto believed = caller_->clocks.believe({snapshot.now, snapshot.resolution}, asked, process_.now());
    if (!store_.behaviour_.believes_every_clock)
      std::tie(snapshot.now, snapshot.resolution) = std::tie(believed.now, believed.resolution);
    return snapshot;
  }

  Mishap draw_mishap() {
    const StoreBehaviour& behaviour = store_.behaviour_;
    const Duration now = store_.scheduler_.now();
    if (now >= behaviour.outage_from && now < behaviour.outage_until) return Mishap::request_lost;
    if (now >= behaviour.faults_until || !store_.random_.one_in(behaviour.fault_one_in)) return Mishap::none;
    return static_cast<Mishap>(store_.random_.below(static_cast<int>(Mishap::none)));
  }

  Duration latency(bool late) {
    const StoreBehaviour& behaviour = store_.behaviour_;
    const Distance& distance = caller_->distance;
    const Duration of_link = store_.scheduler_.now() < distance.from
                                 ? 0s
                                 : (distance.round_trip + store_.random_.up_to(distance.jitter)) / 2;
    return of_link + store_.random_.between(behaviour.least_latency,
                                            late ? behaviour.longest_delay : behaviour.most_latency);
  }

  /// A request is served when it arrives, even if its sender has long given up or died.
  template <typename Reply>
  Reply exchange(const std::function<Reply()>& serve, Deadline deadline) {
    Scheduler& scheduler = store_.scheduler_;
    process_.block_until(scheduler.now());
    const Mishap mishap = draw_mishap();
    const auto reply = std::make_shared<std::optional<Reply>>();
    Duration arrival = scheduler.now();
    for (int copy = 0; copy < (mishap == Mishap::sent_twice ? 2 : 1); ++copy) {
      arrival += latency(mishap == Mishap::request_late);
      if (mishap != Mishap::request_lost) scheduler.at(arrival, [reply, serve] { *reply = serve(); });
    }

    const bool unanswered = mishap == Mishap::request_lost || mishap == Mishap::reply_lost;
    // A cut connection is noticed at once, a silent one only at the deadline.
    const bool silent = unanswered && store_.random_.one_in(2);
    const Duration answer = silent ? Duration::max() : arrival + latency(mishap == Mishap::reply_late);
    const Duration limit =
        std::max(process_.true_time(deadline.of_request(process_.now())), scheduler.now() + 1ms);
    process_.block_until(std::min(answer, limit));
    if (unanswered || answer > limit) throw Error(Fault::unreachable, "The simulated store did not answer.");
    return reply->value();
  }

  SimulatedStore& store_;
  std::shared_ptr<Caller> caller_;
  SimulatedProcess& process_;
};

std::unique_ptr<RecordStore> SimulatedStore::connect(SimulatedProcess& process, const Distance& distance) {
  return std::make_unique<Connection>(*this, std::make_shared<Connection::Caller>(process, distance));
}

Snapshot SimulatedStore::serve_read(const RecordId& id) {
  ++reads_;
  const Duration now = scheduler_.now();
  Snapshot snapshot{.now = simulated_epoch + now - now % behaviour_.resolution,
                    .resolution = behaviour_.resolution};
  if (const auto found = objects_.find({id.kind, id.name}); found != objects_.end()) {
    snapshot.bytes = behaviour_.distorts ? behaviour_.distorts(found->second.bytes) : found->second.bytes;
    snapshot.version = found->second.version;
  }
  return snapshot;
}

std::optional<WriteResult> SimulatedStore::serve_write(const RecordId& id, const std::string& bytes,
                                                       const Version& seen) {
  ++writes_;
  const auto found = objects_.find({id.kind, id.name});
  const bool unchanged = seen == (found == objects_.end() ? Version() : found->second.version);
  const bool applies = unchanged || behaviour_.compare_and_swap == CompareAndSwap::ignored;
  Duration& allowed = next_write_allowed_[{id.kind, id.name}];
  if (scheduler_.now() < allowed) return std::nullopt;
  if (applies || behaviour_.counts_failed_conditions) allowed = scheduler_.now() + behaviour_.between_writes;
  if (!applies) return WriteResult{WriteOutcome::conflict};

  // As with an ETag, equal bytes have an equal version.
  const Object object{bytes, std::to_string(std::hash<std::string>()(bytes))};
  if (behaviour_.compare_and_swap == CompareAndSwap::racy) {
    scheduler_.at(scheduler_.now() + behaviour_.least_latency, [this, id, object] { put(id, object); });
  } else {
    put(id, object);
  }
  return WriteResult{WriteOutcome::applied, object.version};
}

void SimulatedStore::put(const RecordId& id, const Object& object) {
  objects_[{id.kind, id.name}] = object;
  if (on_change) on_change(id, object.bytes);
}

}  // namespace holdfast::testing
