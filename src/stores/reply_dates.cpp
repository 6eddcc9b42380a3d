#include "stores/reply_dates.h"

#include <fmt/core.h>

#include "base/duration.h"

namespace holdfast {

std::optional<StoreClockWatch::Reading> ReplyDates::believe(const HttpReply& reply, Instant asked) {
  const auto date = reply.date();
  if (!date) return std::nullopt;
  const auto believed = watch_.believe({*date, resolution}, asked, runtime_.clock.now());
  if (const auto error = fault(); error && !warned_.exchange(true)) runtime_.log.warning(error->what());
  return believed;
}

std::optional<Error> ReplyDates::fault() const {
  const Duration apart = disagreement();
  if (apart <= tolerated_disagreement) return std::nullopt;
  return Error(
      Fault::unusable,
      fmt::format("The Date headers from {} disagree by at least {}: its servers or proxies have "
                  "different clocks, or a clock has jumped.",
                  store_, format_duration(std::chrono::floor<std::chrono::seconds>(apart))),
      "This caller allows for that, but one that sees only one of the clocks could share a lock with "
      "another. Synchronise those clocks with NTP, or have the proxies pass the Date on unchanged.");
}

}  // namespace holdfast
