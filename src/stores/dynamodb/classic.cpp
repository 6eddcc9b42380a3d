// Every write replaces the item only if its owner and expiry are still as they were read, and a release
// leaves an expired item with a new owner. So a write that arrives late fails, whatever has happened since.
#include "stores/dynamodb/classic.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "stores/classic_timing.h"

namespace holdfast {
namespace {

DynamoValue epoch_seconds(StoreTime time) {
  return DynamoValue::number(std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count());
}

/// Zero if it is absent. A fraction is dropped, and a time in milliseconds by mistake is far off.
Duration seconds_in(const DynamoItem& item, const std::string& attribute) {
  const auto whole = parse_integer(split(attribute_text(item, attribute), ".").front()).value_or(0);
  return std::chrono::seconds(std::clamp<std::int64_t>(whole, 0, 250'000'000'000));
}

/// One name's item, as it was read.
class LockItem {
public:
  explicit LockItem(DynamoRead read)
      : item_(std::move(read.item)), now_(read.now), resolution_(read.resolution) {}

  [[nodiscard]] const DynamoItem& attributes() const { return item_; }
  [[nodiscard]] StoreTime now() const { return now_; }
  [[nodiscard]] bool live() const { return now_ < end(); }

  /// When a hold of `ttl` that starts now ends, by the fastest of the store's clocks.
  [[nodiscard]] StoreTime end_after(Duration ttl) const {
    return classic_end(now_ + resolution_ - ReplyDates::resolution, ttl);
  }

  /// Empty unless Holdfast took it.
  [[nodiscard]] std::string hold_id() const { return attribute_text(item_, "holdfast_id"); }

  [[nodiscard]] StoreTime end() const {
    return StoreTime(seconds_in(item_, "expires")) + (hold_id().empty() ? 1 : -1) * old_clock_allowance;
  }

  [[nodiscard]] DynamoCondition unchanged() const {
    DynamoCondition condition;
    for (const char* name : {"lock_owner", "expires", "holdfast_watched"})
      condition[name] = find_attribute(item_, name);
    return condition;
  }

  [[nodiscard]] Party holder() const {
    const auto owner = attribute_text(item_, "lock_owner");
    if (hold_id().empty()) return {.id = owner, .identity = {.context = owner}, .expires = end()};
    return {.id = hold_id(),
            .identity = {.context = attribute_text(item_, "holdfast_context"),
                         .link = attribute_text(item_, "holdfast_link"),
                         .actor = split(owner, "#").front()},
            .since = StoreTime(seconds_in(item_, "holdfast_since")),
            .expires = end()};
  }

  [[nodiscard]] LockStatus status(const std::string& name) const {
    LockStatus status{.name = name, .now = now_};
    if (live()) status.holders.push_back(holder());
    return status;
  }

private:
  DynamoItem item_;
  StoreTime now_;
  Duration resolution_;
};

LockItem read_lock_item(DynamoClient& client, const std::string& name, Deadline deadline) {
  DynamoRead read = client.get(name, deadline);
  const auto expires = find_attribute(read.item, "expires");
  if (read.item.empty() || (expires && expires->type == "N")) return LockItem(std::move(read));
  // Taking the lock would overwrite it.
  throw Error(Fault::unusable,
              fmt::format("The item {} in the DynamoDB table {} is no lock: it has no number in `expires`.",
                          quote(name), client.table().name),
              "Use another name or another table, or delete that item.");
}

bool free_lock_item(DynamoClient& client, const std::string& name, const LockItem& seen, Random& random,
                    Deadline deadline) {
  // Long enough ago for a slow clock, and recent enough for TTL to remove it.
  return client.put_if({{"id", DynamoValue::string(name)},
                        {"lock_owner", DynamoValue::string("released#" + random.uuid())},
                        {"expires", epoch_seconds(seen.now() - 1h)}},
                       seen.unchanged(), deadline);
}

class ItemLock final : public Lock {
public:
  /// Without a request, it stands for a hold that was taken before.
  ItemLock(DynamoClient& client, Key key, const std::optional<LockRequest>& request, const Runtime& runtime)
      : client_(client),
        request_(request.value_or(LockRequest{})),
        runtime_(runtime),
        grant_{.key = std::move(key)},
        involved_(!request) {}

  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override {
    const LockItem seen = read(deadline);
    if (seen.live() && !is_own(seen)) return busy(seen);
    const StoreTime end = seen.end_after(attempt.ttl);
    if (!write(new_item(seen.now(), attempt.ttl), end, seen, deadline))
      return Busy{.status = {.name = name()}, .undecided = true};
    grant_ = {.key = {name(), seen.now(), grant_.key.id, end}, .term = attempt.ttl};
    return Held{asked_at_ + attempt.ttl};
  }

  std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) override {
    std::optional<Loss> loss;
    repeat_until_settled(name(), [&] {
      const LockItem seen = read(deadline);
      loss = loss_in(seen);
      if (loss) return true;
      DynamoItem item = seen.attributes();
      StoreTime end = seen.end_after(renewal.ttl);
      // Whoever watches the hold counts on the end that it was promised.
      if (renewal.is_counted_on()) item["holdfast_watched"] = DynamoValue::number(1);
      if (renewal.is_known_unwatched) item["holdfast_watched"] = DynamoValue::number(0);
      if (attribute_text(item, "holdfast_watched") == "1" || !renewal.may_shorten)
        end = std::max(end, seen.end());
      return write(std::move(item), end, seen, deadline);
    });
    if (loss) return *loss;
    return Held{asked_at_ + renewal.ttl};
  }

  std::optional<Loss> check(Deadline deadline) override {
    const LockItem seen = read(deadline);
    if (is_own(seen)) grant_.term = seconds_in(seen.attributes(), "holdfast_term");
    return loss_in(seen);
  }

  Release release(Deadline deadline) override {
    repeat_until_settled(name(), [&] {
      if (!involved_) return true;
      const LockItem seen = read(deadline);
      if (is_own(seen)) removed_ = seen.live() ? ReleaseOutcome::released : ReleaseOutcome::lapsed;
      // While the item is as our last write expected it, that write may yet land.
      const bool must_write = is_own(seen) || (!seen.live() && seen.unchanged() == last_condition_);
      involved_ = must_write && !free_lock_item(client_, name(), seen, runtime_.random, deadline);
      return !involved_;
    });
    return {std::exchange(removed_, ReleaseOutcome::not_held)};
  }

  [[nodiscard]] std::vector<Grant> grants() const override { return {grant_}; }

private:
  [[nodiscard]] const std::string& name() const { return grant_.key.name; }
  [[nodiscard]] bool is_own(const LockItem& item) const { return item.hold_id() == grant_.key.id; }

  LockItem read(Deadline deadline) {
    asked_at_ = runtime_.clock.now();
    return read_lock_item(client_, name(), deadline);
  }

  bool write(DynamoItem item, StoreTime end, const LockItem& seen, Deadline deadline) {
    item["expires"] = epoch_seconds(end + old_clock_allowance);
    involved_ = true;
    last_condition_ = seen.unchanged();
    return client_.put_if(item, last_condition_, deadline);
  }

  [[nodiscard]] DynamoItem new_item(StoreTime now, Duration ttl) const {
    const Identity& who = request_.identity;
    // dynalock refreshes any item with its own user@host, so the owner must differ from that.
    const auto owner = fmt::format("{}@{}#{}", who.actor, who.host, grant_.key.id);
    return {{"id", DynamoValue::string(name())},
            {"lock_owner", DynamoValue::string(owner)},
            {"holdfast_id", DynamoValue::string(grant_.key.id)},
            {"holdfast_context", DynamoValue::string(who.context)},
            {"holdfast_link", DynamoValue::string(who.link)},
            {"holdfast_since", epoch_seconds(now)},
            {"holdfast_term", DynamoValue::number(std::chrono::ceil<std::chrono::seconds>(ttl).count())},
            {"holdfast_watched", DynamoValue::number(request_.watched ? 1 : 0)}};
  }

  Busy busy(const LockItem& seen) {
    waiting_since_ = std::min(waiting_since_, asked_at_);
    return {.status = seen.status(name()),
            .pause = classic_pause(asked_at_ - waiting_since_, seen.end() - seen.now(), request_,
                                   runtime_.random)};
  }

  [[nodiscard]] std::optional<Loss> loss_in(const LockItem& seen) const {
    if (is_own(seen) && seen.live()) return std::nullopt;
    if (is_own(seen)) return Loss{Loss::Kind::lost, "it expired at " + format_rfc3339(seen.end())};
    const auto successor = seen.live() ? ", and now it is held by " + describe(seen.holder().identity) : "";
    return Loss{Loss::Kind::lost, "it was released or unlocked, or it ran out" + successor};
  }

  DynamoClient& client_;
  LockRequest request_;
  Runtime runtime_;
  Grant grant_;
  /// The item may be ours, or may yet become so.
  bool involved_;
  DynamoCondition last_condition_;
  Instant asked_at_;
  Instant waiting_since_ = never;
  ReleaseOutcome removed_ = ReleaseOutcome::not_held;
};

class DynamoClassic final : public ClassicProtocol {
public:
  DynamoClassic(std::shared_ptr<DynamoClient> client, const Runtime& runtime)
      : ClassicProtocol(runtime), client_(std::move(client)) {}

  [[nodiscard]] Abilities abilities() const override { return {.outlives_process = true}; }

  std::unique_ptr<Lock> new_classic_lock(const std::string& name, const std::string& id,
                                         const LockRequest& request, Fellows /*fellows*/) override {
    return std::make_unique<ItemLock>(*client_, provisional_key(name, id, runtime().clock.wall()), request,
                                      runtime());
  }

  std::unique_ptr<Lock> lock_of(const Key& key) override {
    return std::make_unique<ItemLock>(*client_, key, std::nullopt, runtime());
  }

  LockStatus look_at(const std::string& name, const std::vector<std::string>& /*ids*/,
                     Deadline deadline) override {
    return read_lock_item(*client_, name, deadline).status(name);
  }

  std::vector<LockStatus> look_at_all(const HolderIds& /*recorded*/, Listing& listing) override {
    std::vector<LockStatus> in_use;
    client_->scan("lock_owner", listing, [&](const DynamoRead& read) {
      if (const LockItem item(read); item.live())
        in_use.push_back(item.status(attribute_text(read.item, "id")));
    });
    return in_use;
  }

  void remove(const std::string& name, const Party& holder, Deadline deadline) override {
    repeat_until_settled(name, [&] {
      const LockItem seen = read_lock_item(*client_, name, deadline);
      return !seen.live() || seen.holder().id != holder.id ||
             free_lock_item(*client_, name, seen, runtime().random, deadline);
    });
  }

private:
  std::shared_ptr<DynamoClient> client_;
};

}  // namespace

std::unique_ptr<ClassicProtocol> new_dynamodb_classic(std::shared_ptr<DynamoClient> client,
                                                      const Runtime& runtime) {
  return std::make_unique<DynamoClassic>(std::move(client), runtime);
}

}  // namespace holdfast
