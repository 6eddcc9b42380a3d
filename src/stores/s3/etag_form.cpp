#include "stores/s3/etag_form.h"

#include <utility>

namespace holdfast {

std::string EtagForm::Condition::if_match() const { return quoted ? etag : unquoted_etag(etag); }

void EtagForm::note_write(const std::string& key, const Condition& sent, WriteOutcome outcome) {
  const std::lock_guard guard(mutex_);
  // The form may have changed while the write was under way.
  if (proven_ || sent.quoted != quoted_) return;
  if (outcome == WriteOutcome::conflict) last_refused_[key] = sent;
  if (outcome == WriteOutcome::applied) {
    proven_ = true;
    last_refused_.clear();
  }
}

std::optional<EtagForm::Condition> EtagForm::last_refused(const std::string& key) const {
  const std::lock_guard guard(mutex_);
  const auto found = last_refused_.find(key);
  return found == last_refused_.end() ? std::nullopt : std::optional(found->second);
}

bool EtagForm::quoted() const {
  const std::lock_guard guard(mutex_);
  return quoted_;
}

bool EtagForm::drop_quotes() {
  const std::lock_guard guard(mutex_);
  if (!std::exchange(quoted_, false)) return false;
  proven_ = false;
  last_refused_.clear();
  return true;
}

std::string unquoted_etag(Version etag) {
  std::erase(etag, '"');
  return etag;
}

}  // namespace holdfast
