#pragma once

#include <optional>

#include "lock/both_protocol.h"
#include "lock/store_parts.h"

namespace holdfast {

/// A store's protocols over one connection, and the choice between them.
class Protocols {
public:
  /// `classic` is null where the store has no classic lock.
  Protocols(const StoreParts& store, RecordStore& records, ClassicProtocol* classic, const Runtime& runtime);
  Protocols(const Protocols&) = delete;
  Protocols& operator=(const Protocols&) = delete;

  Protocol& named(ProtocolName name);
  QueueProtocol& queue() { return queue_; }

  /// The one under which new holds are taken.
  Protocol& of_url() { return named(chosen_); }

  /// Someone who asks about a classic lock also sees the record's entries, since `both` callers share that
  /// lock.
  Protocol& overview() { return named(chosen_ == ProtocolName::queue ? chosen_ : ProtocolName::both); }

  /// The record says how a hold is kept, since it may have been taken through another URL. A hold that the
  /// record has never heard of can only be a classic one.
  FoundHold find(const Key& key);

private:
  ProtocolName chosen_;
  QueueProtocol queue_;
  ClassicProtocol* classic_;
  std::optional<BothProtocol> both_;
};

}  // namespace holdfast
