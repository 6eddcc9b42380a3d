#include "stores/s3/etag_form.h"

namespace holdfast {

std::string EtagForm::if_match(const Version& etag) const { return quoted_ ? etag : unquoted_etag(etag); }

void EtagForm::note_write(const std::string& key, const Version& etag, WriteOutcome outcome) {
  if (outcome == WriteOutcome::applied) proven_ = true;
  if (outcome == WriteOutcome::conflict) last_refused_ = {key, etag};
}

bool EtagForm::was_wrongly_refused(const std::string& key, const Version& etag) const {
  return !proven_ && last_refused_ == std::pair(key, etag);
}

void EtagForm::drop_quotes() {
  quoted_ = false;
  last_refused_.reset();
}

std::string unquoted_etag(Version etag) {
  std::erase(etag, '"');
  return etag;
}

}  // namespace holdfast
