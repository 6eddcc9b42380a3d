#include "stores/s3/store.h"

#include <fmt/core.h>

#include <mutex>
#include <set>

#include "base/text.h"
#include "stores/aws_credentials.h"
#include "stores/aws_diagnostics.h"
#include "stores/record_name.h"
#include "stores/s3/blobs.h"
#include "stores/s3/bucket_walk.h"
#include "stores/s3/classic.h"
#include "stores/s3/client.h"

namespace holdfast {
namespace {

StorePace pace_at(const S3Location& location) {
  // R2 takes one write a second for each key, and answers 429 to any more.
  const bool is_r2 = to_lower(location.bucket_root.host_name()).ends_with(".r2.cloudflarestorage.com");
  return is_r2 ? StorePace{.between_writes = 1s} : StorePace{};
}

class S3Records final : public RecordStore {
public:
  explicit S3Records(std::shared_ptr<S3Client> s3) : s3_(std::move(s3)) {}

  [[nodiscard]] std::unique_ptr<RecordStore> another_connection() const override {
    return std::make_unique<S3Records>(s3_->another_connection());
  }

  Snapshot read(const RecordId& id, const Snapshot& known, Deadline deadline) override {
    const auto key = record_object_name(id);
    Snapshot object = s3_->get(key, known, deadline);
    // Otherwise the key may just be missing. Creating it is safe either way, and shows which it is.
    if (object.denial && (known.bytes || existing_.contains(key))) throw Error(*object.denial);
    if (object.bytes) existing_.insert(key);
    return object;
  }

  WriteResult write(const RecordId& id, std::string_view bytes, const Version& seen,
                    Deadline deadline) override {
    const auto key = record_object_name(id);
    WriteResult result = s3_->put(key, bytes, seen, deadline);
    if (seen.empty() && result.outcome != WriteOutcome::unknown) existing_.insert(key);
    return result;
  }

  bool remove(const RecordId& id, const Version& seen, Deadline deadline) override {
    return s3_->remove_if(record_object_name(id), seen, deadline);
  }

  void for_each(RecordKind kind, Listing& listing,
                const std::function<void(const Snapshot&)>& visit) override {
    BucketWalk walk(*s3_, listing);
    std::mutex visiting;
    walk.for_each_page([&](const S3Page& page) {
      auto keys = page.keys;
      std::erase_if(keys, [&](const std::string& key) { return !key.ends_with(record_suffix(kind)); });
      walk.spread(keys.size(), [&](S3Client& s3, std::size_t item) {
        Snapshot object;
        listing.read_one([&] {
          object = listing.request([&](Deadline deadline) { return s3.get(keys[item], {}, deadline); });
          if (object.denial) throw Error(*object.denial);
        });
        object.location = s3.location().url_of(keys[item]);
        object.name = name_of_object(kind, keys[item]);
        listing.count_read();
        const std::lock_guard one_at_a_time(visiting);
        if (object.bytes) visit(object);
      });
    });
  }

  [[nodiscard]] std::string locate(const RecordId& id) const override {
    return s3_->location().url_of(record_object_name(id));
  }

  [[nodiscard]] StorePace pace() const override { return pace_; }

  [[nodiscard]] std::optional<Version> impossible_version() const override {
    return Version(impossible_etag);
  }

  [[nodiscard]] std::string way_around_ignored_conditions(bool on_creation) const override {
    return fmt::format(
        "Add protocol=classic to the store's URL, which needs no {}, or use another store. Run-once always "
        "needs it.",
        on_creation ? "If-None-Match" : "If-Match");
  }

private:
  std::shared_ptr<S3Client> s3_;
  StorePace pace_ = pace_at(s3_->location());
  /// Keys that have been seen to exist, so that a denied read of one is a real denial.
  std::set<std::string> existing_;
};

}  // namespace

StoreParts open_s3_store(const StoreUrl& url, const StoreSettings& settings, const Runtime& runtime) {
  const S3Location location = find_s3_location(url, settings);
  const auto credentials = find_store_credentials(settings, location.region, runtime);
  const auto s3 = std::make_shared<S3Client>(location, credentials, runtime);
  return {.label = format_store_url(url),
          .records = std::make_unique<S3Records>(s3),
          .classic = new_s3_classic(s3->another_connection(), runtime),
          .another_connection =
              [s3, runtime] {
                return StoreConnection{std::make_unique<S3Records>(s3->another_connection()),
                                       new_s3_classic(s3->another_connection(), runtime)};
              },
          .credentials_may_expire = credentials->may_expire(),
          .blobs = open_s3_blobs(s3->another_connection(), runtime.clock),
          .diagnostics = s3_diagnostics(s3, runtime)};
}

}  // namespace holdfast
