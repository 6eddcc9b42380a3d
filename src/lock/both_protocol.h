#pragma once

#include "lock/classic_protocol.h"
#include "lock/queue/protocol.h"

namespace holdfast {

/// Keeps each hold in the record and in the classic lock, so that it excludes the callers of either.
class BothProtocol final : public Protocol {
public:
  BothProtocol(QueueProtocol& queue, ClassicProtocol& classic, const Runtime& runtime)
      : queue_(queue), classic_(classic), runtime_(runtime) {}

  void refuse(const std::string& store, const std::vector<std::string>& names,
              const LockRequest& request) const override;
  [[nodiscard]] std::vector<std::string> names_for(const std::vector<std::string>& names,
                                                   const LockRequest& request) const override;
  std::unique_ptr<Lock> new_lock(const std::string& name, const std::string& id,
                                 const LockRequest& request) override;
  std::unique_ptr<Lock> adopt(const Key& key, const std::optional<std::string>& borrower) override;
  Release release(const FoundHold& hold, const Eviction& order, bool at_once) override;
  std::vector<Party> evict(const std::string& name, const std::vector<Party>& holders, const Eviction& order,
                           bool at_once) override;

  /// A caller that has the record but still waits for the classic lock is among the waiters.
  LockStatus inspect(const std::string& name) override;
  Survey survey(Listing& listing, const Connect& connect) override;

private:
  /// Gives the locks that may have changed hands since their records were read.
  std::vector<LockStatus*> add_all_classic_parties(std::map<std::string, LockStatus>& by_name,
                                                   Listing& listing);
  void inspect_again(const std::vector<LockStatus*>& locks, Listing& listing, const Connect& connect);

  QueueProtocol& queue_;
  ClassicProtocol& classic_;
  Runtime runtime_;
};

}  // namespace holdfast
