#include "stores/s3/classic.h"

#include "stores/s3/classic_lock.h"

namespace holdfast {
namespace {

class S3Classic final : public ClassicProtocol {
public:
  S3Classic(std::shared_ptr<S3Client> s3, const Runtime& runtime)
      : ClassicProtocol(runtime), s3_(std::move(s3)) {}

  [[nodiscard]] Abilities abilities() const override {
    return {.outlives_process = true, .admits_fellows = true};
  }

  std::unique_ptr<Lock> new_classic_lock(const std::string& name, const std::string& id,
                                         const LockRequest& request, Fellows fellows) override {
    return std::make_unique<KeyListLock>(*s3_, name, id, request, std::move(fellows), runtime());
  }

  std::unique_ptr<Lock> lock_of(const Key& key) override {
    return std::make_unique<KeyListLock>(*s3_, key, runtime());
  }

  LockStatus look_at(const std::string& name, const std::vector<std::string>& /*ids*/,
                     Deadline deadline) override {
    KeyList list(*s3_, name);
    const KeyListing listing = list.list(deadline);
    LockStatus status{.name = name, .now = listing.now};
    for (const ClassicKey& key : blocking_keys(listing.keys, listing.now))
      status.holders.push_back(holder_of(key, list.read_context(key, deadline)));
    return status;
  }

  std::vector<LockStatus> look_at_all(const HolderIds& /*recorded*/, Duration each_request) override {
    std::vector<LockStatus> in_use;
    for (const auto& name : names_with_live_keys(each_request)) {
      LockStatus status = look_at(name, {}, runtime().clock.now() + each_request);
      if (!status.holders.empty()) in_use.push_back(std::move(status));
    }
    return in_use;
  }

  void remove(const std::string& name, const Party& holder, Deadline deadline) override {
    lock_of({.name = name, .id = holder.id})->release(deadline);
  }

private:
  std::set<std::string> names_with_live_keys(Duration each_request) {
    std::set<std::string> names;
    S3Page page;
    do {
      page = s3_->list("", page.next, runtime().clock.now() + each_request);
      for (const auto& object : page.keys) {
        const auto key = parse_key(object);
        if (!key || page.now >= ClassicKey{*key}.blocks_until()) continue;
        if (const auto name = KeyList::name_of(*s3_, {*key}, runtime().clock.now() + each_request))
          names.insert(*name);
      }
    } while (!page.next.empty());
    return names;
  }

  std::shared_ptr<S3Client> s3_;
};

}  // namespace

std::unique_ptr<ClassicProtocol> new_s3_classic(std::shared_ptr<S3Client> s3, const Runtime& runtime) {
  return std::make_unique<S3Classic>(std::move(s3), runtime);
}

}  // namespace holdfast
