#include "once/transfer/transfer.h"

#include "base/retry.h"

namespace holdfast {

std::size_t count_blocks(std::uint64_t size, std::uint64_t block_bytes) {
  return size == 0 ? 1 : (size - 1) / block_bytes + 1;
}

void Transfer::keep_trying(const Pulse& pulse, const std::function<void()>& attempt) {
  for (int failures = 1;; ++failures) {
    pulse();
    try {
      return attempt();
    } catch (const Error& error) {
      if (!error.may_pass() || has_failed_for_too_long()) throw;
      runtime_.log.debug(fmt::format("Trying again: {}", error.cause()));
    }
    Clock& clock = runtime_.clock;
    sleep_with_pulses(clock.now() + back_off(failures, 100ms, 2s, runtime_.random), pulse, clock);
  }
}

void Transfer::note_advance() {
  const std::lock_guard writing(mutex_);
  failing_since_.reset();
}

bool Transfer::has_failed_for_too_long() {
  const Instant now = runtime_.clock.now();
  const std::lock_guard writing(mutex_);
  if (!failing_since_) failing_since_ = now;
  return now - *failing_since_ >= timeout_;
}

void sleep_with_pulses(Instant until, const Pulse& pulse, Clock& clock) {
  for (; clock.now() < until; pulse()) clock.sleep_until(std::min(until, clock.now() + 500ms), {});
}

}  // namespace holdfast
