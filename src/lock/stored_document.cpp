#include "lock/stored_document.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"

namespace holdfast {

void StoredDocument::read(Deadline deadline) {
  const Instant asked_at = runtime_.clock.now();
  Snapshot snapshot = store_->read(id_, snapshot_, deadline);
  decode(snapshot);
  snapshot_ = std::move(snapshot);
  asked_at_ = asked_at;
  known_ = true;
}

WriteOutcome StoredDocument::write_bytes(std::string bytes, Deadline deadline) {
  known_ = false;
  const auto unanswered_before = std::exchange(unanswered_, snapshot_.version);
  WriteResult result{};
  try {
    result = store_->write(id_, bytes, snapshot_.version, deadline);
  } catch (const Error& error) {
    if (!error.transient()) unanswered_ = unanswered_before;
    throw;
  }
  if (result.outcome == WriteOutcome::applied) {
    snapshot_.bytes = std::move(bytes);
    snapshot_.version = result.version;
    snapshot_.denial.reset();
    known_ = true;
  }
  return result.outcome;
}

void StoredDocument::swap_until(Deadline deadline, const std::function<bool()>& try_to_write) {
  if (!known_) read(deadline);
  const Instant give_up = deadline.of_request(runtime_.clock.now());
  while (!try_to_write()) {
    if (runtime_.clock.now() >= give_up) throw contention();
    const Version seen = snapshot_.version;
    read(deadline);
    // No rival came first, so the store itself refused. The caller pauses before it tries again.
    if (snapshot_.version == seen) {
      throw Error(Fault::overloaded, fmt::format("Could not write {}.", printable(location())),
                  "Try again later.");
    }
  }
}

Error StoredDocument::contention() const {
  return {Fault::overloaded, fmt::format("Other writers kept changing {} first.", location()),
          "Try again, or start fewer jobs at once."};
}

}  // namespace holdfast
