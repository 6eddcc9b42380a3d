#include "once/result_record.h"

#include "base/retry.h"
#include "once/result_format.h"

namespace holdfast {

void ResultRecord::read_with_retries(Duration timeout) {
  retry(runtime(), timeout, [&](Deadline deadline) { read(deadline); });
}

void ResultRecord::decode(const Snapshot& read) {
  result_.reset();
  if (read.bytes) result_ = decode_result(*read.bytes, location());
}

bool ResultRecord::replace(const Result& result, const Version& seen, Deadline deadline) {
  const std::string bytes = encode_result(result);
  swap_until(deadline, [&] {
    if (snapshot().version != seen) return true;
    if (write_bytes(bytes, deadline) != WriteOutcome::applied) return false;
    result_ = result;
    return true;
  });
  // A new version may be that of an earlier copy of this very write.
  return snapshot().bytes == bytes;
}

}  // namespace holdfast
