#include "stores/git/records.h"

#include <fmt/core.h>

#include "base/duration.h"
#include "base/text.h"
#include "lock/listing.h"
#include "stores/git/known_refs.h"
#include "stores/git/pace.h"

namespace holdfast::git {
namespace {

constexpr Duration between_looks_at_a_lag = 1s;

class GitRecords final : public RecordStore {
public:
  GitRecords(Client client, std::shared_ptr<KnownRefs> known, const Runtime& runtime)
      : client_(std::move(client)), known_(std::move(known)), runtime_(runtime) {}

  [[nodiscard]] std::unique_ptr<RecordStore> another_connection() const override {
    return std::make_unique<GitRecords>(client_.another_connection(), known_, runtime_);
  }

  Snapshot read(const RecordId& id, const Snapshot& known, Deadline deadline) override {
    const std::string ref = ref_of(id);
    // It is recalled first, since another connection may push while this one reads.
    const KnownRef expected = known_->recall(ref);
    const RefListing listing = client_.list(ref, deadline);
    RefState state{listing.id_of(ref)};
    Snapshot snapshot{.version = state.id, .now = listing.time.now, .resolution = listing.time.resolution};
    if (known.bytes && state.id == known.version && state.id == expected.newest.id) {
      state.serial = expected.newest.serial;
      snapshot.bytes = known.bytes;
    } else if (!state.id.empty()) {
      RecordCommit commit = client_.fetch(state.id, deadline);
      state.serial = commit.serial;
      snapshot.bytes = std::move(commit.bytes);
    }
    if (expected.is_ahead_of(state)) {
      snapshot.version = accept_that_it_went_back(id, snapshot, deadline);
    } else {
      known_->note_seen(ref, state);
    }
    return snapshot;
  }

  [[nodiscard]] bool reads_may_lag() const override { return true; }

  /// The same bytes are pushed in a new commit, since only a real update is known to check its old id.
  Version confirm(const RecordId& id, const Snapshot& seen, Deadline deadline) override {
    const std::string ref = ref_of(id);
    if (seen.bytes) {
      const WriteResult result = write(id, *seen.bytes, seen.version, deadline);
      if (result.outcome == WriteOutcome::applied) return result.version;
      throw lagging(ref);
    }
    // No push shows that a ref is missing without creating it, so that is only waited out.
    if (!known_->recall(ref).doubted_since) {
      runtime_.log.info(fmt::format("{} has no record of {}. Looking again for {}, since its reads may lag.",
                                    client_.repository().label, quote(redact_if_url(id.name)),
                                    format_duration(KnownRefs::longest_lag)));
    }
    if (!known_->has_long_doubted(ref, runtime_.clock.now())) throw lagging(ref);
    return {};
  }

  WriteResult write(const RecordId& id, std::string_view bytes, const Version& seen,
                    Deadline deadline) override {
    const std::string ref = ref_of(id);
    if (bytes.size() > largest_record) {
      throw Error(
          Fault::usage,
          fmt::format("{} would be over this store's limit of {} KB.", locate(id), largest_record / 1000),
          "Keep it in S3 or a SQL database.");
    }
    const ObjectFormat format = client_.format();
    const auto objects_with = [&](std::int64_t serial) {
      return objects_of({serial, std::string(bytes)}, runtime_.clock.wall(), format);
    };
    const std::int64_t serial = known_->recall(ref).newest.serial + 1;
    std::vector<Object> objects = objects_with(serial);
    RefUpdate update{ref, seen, objects.front().id(format)};
    // Hooks expect the old id to be a real commit, so one is sent along that no ref has ever had.
    if (seen == impossible_version())
      update.old_id = objects.emplace_back(objects_with(0).front()).id(format);

    const WriteOutcome outcome = client_.push(update, encode_pack(objects, format), deadline);
    if (outcome != WriteOutcome::applied) {
      known_->note_outdated(ref, seen);
      return {outcome};
    }
    known_->note_seen(ref, {update.new_id, serial});
    return {outcome, update.new_id};
  }

  /// It is not atomic, because git deletes a ref whatever its id if it has pruned the commit `seen`.
  bool remove(const RecordId& id, const Version& seen, Deadline deadline) override {
    const std::string ref = ref_of(id);
    const bool is_gone = client_.push({ref, seen, ""}, "", deadline) == WriteOutcome::applied;
    if (is_gone) known_->start_over(ref);
    return is_gone;
  }

  void for_each(RecordKind kind, Listing& listing,
                const std::function<void(const Snapshot&)>& visit) override {
    const RefListing refs =
        listing.request([&](Deadline deadline) { return client_.list(ref_folder(kind), deadline); });
    Instant next_fetch = runtime_.clock.now();
    for (const auto& [ref, id] : refs.ids) {
      runtime_.clock.sleep_until(next_fetch, {});
      next_fetch = runtime_.clock.now() + between_fetches_of_a_listing;
      Snapshot snapshot{.version = id,
                        .now = refs.time.now,
                        .resolution = refs.time.resolution,
                        .location = locate_ref(ref)};
      const auto fetch = [&](Deadline deadline) { return client_.fetch(snapshot.version, deadline); };
      listing.read_one([&] { snapshot.bytes = listing.request(fetch).bytes; });
      listing.count_read();
      if (snapshot.bytes) visit(snapshot);
    }
  }

  [[nodiscard]] std::string locate(const RecordId& id) const override { return locate_ref(ref_of(id)); }
  [[nodiscard]] std::size_t capacity() const override { return largest_record; }
  [[nodiscard]] StorePace pace() const override { return git::pace; }

  [[nodiscard]] std::optional<Version> impossible_version() const override { return "a decoy"; }

private:
  [[nodiscard]] std::string locate_ref(const std::string& ref) const {
    return fmt::format("{} of {}", printable(ref), client_.repository().label);
  }

  [[nodiscard]] Error lagging(const std::string& ref) const {
    return {between_looks_at_a_lag, fmt::format("Reads of {} lag behind the pushes to it.", locate_ref(ref)),
            "Name the server that takes the pushes, and not a cache, mirror or replica of it."};
  }

  /// Gives the version to go on from, or throws while the read may only be lagging.
  Version accept_that_it_went_back(const RecordId& id, const Snapshot& read, Deadline deadline) {
    const std::string ref = ref_of(id);
    if (!known_->has_long_doubted(ref, runtime_.clock.now())) throw lagging(ref);
    // An older record is pushed again, which also puts its serial number back on top for all other callers.
    if (!read.bytes.value_or("").empty()) return confirm(id, read, deadline);
    known_->start_over(ref);
    return read.version;
  }

  Client client_;
  std::shared_ptr<KnownRefs> known_;
  Runtime runtime_;
};

}  // namespace

std::unique_ptr<RecordStore> records_in(Client client, const Runtime& runtime) {
  return std::make_unique<GitRecords>(std::move(client), std::make_shared<KnownRefs>(), runtime);
}

}  // namespace holdfast::git
