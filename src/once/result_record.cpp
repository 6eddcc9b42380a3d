#include "once/result_record.h"

#include <fmt/core.h>

#include "base/retry.h"
#include "base/text.h"
#include "once/result_format.h"

namespace holdfast {

void ResultRecord::read(Duration timeout) {
  retry(runtime_, timeout, [&](Deadline deadline) { read_once(deadline); });
}

void ResultRecord::read_once(Deadline deadline) {
  snapshot_ = store_.read(id_, snapshot_, deadline);
  result_.reset();
  if (snapshot_.bytes) result_ = decode_result(*snapshot_.bytes, store_.locate(id_));
}

bool ResultRecord::replace(const Result& result, Duration timeout) {
  return retry(runtime_, timeout, [&](Deadline deadline) { return replace_once(result, deadline); });
}

bool ResultRecord::replace_once(const Result& result, Deadline deadline) {
  const std::string bytes = encode_result(result);
  const Version seen = snapshot_.version;
  const WriteResult written = store_.write(id_, bytes, seen, deadline);
  if (written.outcome == WriteOutcome::applied) {
    snapshot_ = {.bytes = bytes, .version = written.version, .now = snapshot_.now};
    result_ = result;
    return true;
  }
  // The conflict may be with an earlier copy of this very write.
  read_once(deadline);
  if (snapshot_.version != seen) return snapshot_.bytes == bytes;
  throw Error(Fault::unreachable, fmt::format("Could not write {}.", printable(store_.locate(id_))),
              "Try again later.");
}

}  // namespace holdfast
