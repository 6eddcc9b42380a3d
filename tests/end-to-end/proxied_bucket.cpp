#include "end-to-end/proxied_bucket.h"

#include <nlohmann/json.hpp>

namespace holdfast::testing {

nlohmann::json ProxiedBucket::record(const std::string& name) const {
  return nlohmann::json::parse(bucket.get(name + "@holdfast").value());
}

boost::test_tools::assertion_result ProxiedBucket::nobody_on_record(const std::string& name) const {
  const auto stored = record(name);
  boost::test_tools::assertion_result result(stored.at("holders").empty() && stored.at("waiters").empty());
  result.message() << stored.dump();
  return result;
}

}  // namespace holdfast::testing
