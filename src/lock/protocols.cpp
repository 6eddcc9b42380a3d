#include "lock/protocols.h"

namespace holdfast {

Protocols::Protocols(const StoreParts& store, RecordStore& records, ClassicProtocol* classic,
                     const Runtime& runtime)
    : chosen_(store.protocol),
      queue_(records, store.label, /*required=*/chosen_ != ProtocolName::classic, runtime),
      classic_(classic) {
  if (classic != nullptr) both_.emplace(queue_, *classic, runtime);
}

Protocol& Protocols::named(ProtocolName name) {
  if (name == ProtocolName::queue || !both_) return queue_;
  if (name == ProtocolName::both) return *both_;
  return *classic_;
}

FoundHold Protocols::find(const Key& key) {
  const bool uses_classic_lock = chosen_ != ProtocolName::queue;
  return queue_.find(key).value_or(
      FoundHold{key, uses_classic_lock ? ProtocolName::classic : ProtocolName::queue});
}

}  // namespace holdfast
