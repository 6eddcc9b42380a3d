#include "stores/git/known_refs.h"

namespace holdfast::git {

KnownRef KnownRefs::recall(const std::string& ref) const {
  const std::lock_guard guard(mutex_);
  const auto found = refs_.find(ref);
  return found == refs_.end() ? KnownRef{} : found->second;
}

void KnownRefs::note_seen(const std::string& ref, const RefState& state) {
  // A ref that is still missing leaves any doubt of that standing.
  if (state.id.empty()) return;
  const std::lock_guard guard(mutex_);
  KnownRef& known = refs_[ref];
  // Another connection may have seen a later one meanwhile.
  if (state.serial < known.newest.serial) return;
  known.newest = state;
  known.doubted_since.reset();
}

void KnownRefs::note_outdated(const std::string& ref, const ObjectId& id) {
  const std::lock_guard guard(mutex_);
  KnownRef& known = refs_[ref];
  known.outdated = id;
  known.doubted_since.reset();
}

void KnownRefs::start_over(const std::string& ref) {
  const std::lock_guard guard(mutex_);
  KnownRef& known = refs_[ref];
  known = {.doubted_since = known.doubted_since};
}

bool KnownRefs::has_long_doubted(const std::string& ref, Instant now) {
  const std::lock_guard guard(mutex_);
  auto& since = refs_[ref].doubted_since;
  if (!since) since = now;
  return now - *since >= longest_lag;
}

}  // namespace holdfast::git
