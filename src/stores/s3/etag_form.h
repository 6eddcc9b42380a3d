#pragma once

#include <string>

#include "lock/record_store.h"

namespace holdfast {

/// Whether If-Match keeps an ETag's quote marks. Some stores (Ceph, DigitalOcean) refuse every quoted one.
///
/// An ETag never comes round again, so one that is refused and then read once more was refused wrongly. Only
/// that is taken as a reason to change, so a lost race costs nothing, and a sound store never sees an
/// unquoted ETag.
class EtagForm {
public:
  [[nodiscard]] std::string if_match(const Version& etag) const;

  void note_write(const std::string& key, const Version& etag, WriteOutcome outcome);

  /// Whether reading `etag` shows that the store refuses the form in use.
  [[nodiscard]] bool was_wrongly_refused(const std::string& key, const Version& etag) const;

  [[nodiscard]] bool quoted() const { return quoted_; }
  void drop_quotes();

private:
  bool quoted_ = true;
  /// The form in use has been accepted, so it stays.
  bool proven_ = false;
  std::optional<std::pair<std::string, Version>> last_refused_;
};

/// Well-formed, and that of no object.
inline constexpr std::string_view impossible_etag = "\"00000000000000000000000000000000\"";

std::string unquoted_etag(Version etag);

}  // namespace holdfast
