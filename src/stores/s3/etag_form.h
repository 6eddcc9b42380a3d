#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "lock/record_store.h"

namespace holdfast {

/// Whether If-Match keeps an ETag's quote marks. Some stores (Ceph, DigitalOcean) refuse every quoted one.
///
/// An ETag never comes round again, so one that is refused and then read once more was refused wrongly. Only
/// that is taken as a reason to change, so a lost race costs nothing, and a sound store never sees an
/// unquoted ETag. All connections to a store share one of these.
class EtagForm {
public:
  /// An ETag, and the form in which it is sent.
  struct Condition {
    Version etag;
    bool quoted = true;

    [[nodiscard]] std::string if_match() const;
  };

  [[nodiscard]] Condition condition_for(const Version& etag) const { return {etag, quoted()}; }

  void note_write(const std::string& key, const Condition& sent, WriteOutcome outcome);

  /// If a read that starts after this call finds the same ETag, the store refuses that form.
  [[nodiscard]] std::optional<Condition> last_refused(const std::string& key) const;

  [[nodiscard]] bool quoted() const;

  /// False if another connection has done so already.
  bool drop_quotes();

private:
  mutable std::mutex mutex_;
  bool quoted_ = true;
  /// The form in use has been accepted, so it stays.
  bool proven_ = false;
  /// By key, while the form in use is not proven.
  std::map<std::string, Condition> last_refused_;
};

/// Well-formed, and that of no object.
inline constexpr std::string_view impossible_etag = "\"00000000000000000000000000000000\"";

std::string unquoted_etag(Version etag);

}  // namespace holdfast
