#pragma once

#include "lock/queue/rules.h"

namespace holdfast::testing {

/// One record on a store whose clock counts whole seconds.
struct Line {
  Moment at(Duration since_start) const {
    const StoreTime time = start + since_start;
    const StoreTime second = std::chrono::floor<std::chrono::seconds>(time);
    return {second, second + 1s, time};
  }

  Applicant applicant(const std::string& id, Duration time, const LockRequest& request = {}) const {
    return {.id = id, .request = request, .ttl = 10s, .arrival = arrival_time(record, at(time))};
  }

  /// Applies the decision, and says whether it was a grant.
  bool is_granted(const Applicant& asking, Duration time) {
    const Decision decision = decide(record, asking, at(time));
    if (const auto* queue = std::get_if<decision::Queue>(&decision)) record = queue->record;
    const auto* grant = std::get_if<decision::Grant>(&decision);
    if (grant != nullptr) record = grant->record;
    return grant != nullptr;
  }

  bool gets(const std::string& id, Duration time, const LockRequest& request = {}) {
    return is_granted(applicant(id, time, request), time);
  }

  template <typename Outcome>
  bool meets(const std::string& id, Duration time, const LockRequest& request = {}) const {
    return std::holds_alternative<Outcome>(decide(record, applicant(id, time, request), at(time)));
  }

  StoreTime start{1'800'000'000s};
  Record record = new_record("deploy", at(0s));
};

}  // namespace holdfast::testing
