#pragma once

#include "lock/orders.h"
#include "lock/protocol.h"
#include "lock/queue/lock.h"

namespace holdfast {

/// Keeps each lock as one record, with its holders and its queue.
class QueueProtocol final : public Protocol {
public:
  /// Records are not `required` for a caller of the classic lock alone, who may lack the right to read them.
  /// Such a caller sees a record that it cannot read as an empty one.
  QueueProtocol(RecordStore& records, std::string store, bool required, const Runtime& runtime)
      : records_(records), store_(std::move(store)), required_(required), runtime_(runtime) {}

  void refuse(const std::string& store, const std::vector<std::string>& names,
              const LockRequest& request) const override;
  std::unique_ptr<Lock> new_lock(const std::string& name, const std::string& id,
                                 const LockRequest& request) override;
  std::unique_ptr<Lock> adopt(const Key& key, const std::optional<std::string>& borrower) override;
  Release release(const FoundHold& hold, const Eviction& order, bool at_once) override;
  std::vector<Party> evict(const std::string& name, const std::vector<Party>& holders, const Eviction& order,
                           bool at_once) override;
  LockStatus inspect(const std::string& name) override;
  Survey survey(Listing& listing, const Connect& connect) override;

  [[nodiscard]] const std::string& store() const { return store_; }
  [[nodiscard]] bool is_required() const { return required_; }
  [[nodiscard]] StorePace pace() const { return records_.pace(); }

  /// The same protocol over another connection to the same records.
  [[nodiscard]] QueueProtocol over(RecordStore& records) const {
    return {records, store_, required_, runtime_};
  }

  /// `new_lock` and `adopt`, for a hold that may have a classic half too.
  std::unique_ptr<QueueLock> new_entry(const std::string& name, const std::string& id,
                                       const LockRequest& request, QueueLock::HasHalf has_half);
  std::unique_ptr<QueueLock> adopt_entry(const Key& key, const std::optional<std::string>& borrower);

  /// Reads the record, and confirms that the read did not lag. Later reads by this process are at least as
  /// new.
  StoredRecord read_latest(const std::string& name);

  /// Nothing if the record has no trace of the key.
  std::optional<FoundHold> find(const Key& key);

  /// These five are as in `LockStore`, for one name.
  OwnersHolds find_by_owner(const std::string& name, const std::string& owner);
  Frozen freeze(const std::string& name, const FreezeOrder& order);
  Unfrozen unfreeze(const std::string& name, const Identity& by, const std::string& reason);
  LockStatus forget_group(const std::string& name, const std::string& group);
  PoolChanged change_pool(const std::string& name, const PoolOrder& order);

  /// Sees to it that the caller with this id is never granted the lock, and gives the lock afterwards. If it
  /// holds the lock already, it still has to be evicted.
  LockStatus remove_caller(const std::string& name, const std::string& id, const Eviction& order);

  /// Refuses to move the end of a hold whose watchers count on the end that they were promised.
  void refuse_to_move_end(const Key& key, Duration expires);

private:
  StoredRecord read(const std::string& name);
  void change(StoredRecord& stored, const std::function<void(Record&)>& rule,
              StoredRecord::Change kind = StoredRecord::Change::ordinary);
  [[nodiscard]] LockStatus status_in(const StoredRecord& stored) const;
  void read_if_permitted(const std::function<void()>& reading) const;

  RecordStore& records_;
  std::string store_;
  bool required_;
  Runtime runtime_;
};

}  // namespace holdfast
