#pragma once

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "net/digest.h"
#include "support/cache_service.h"

namespace holdfast::testing {

/// Makes the requests of cnuss/actions-run-once for the key `build` on the main branch.
struct OldOnceAction {
  nlohmann::json call(const std::string& method, nlohmann::json message = nlohmann::json::object()) const {
    message.update({{"key", "build"}, {"version", to_hex(sha256("run-once-v1:build"))}});
    return nlohmann::json::parse(
        send_web_request(origin, {"POST",
                                  "/twirp/github.actions.results.api.v1.CacheService/" + method,
                                  {{"Authorization", "Bearer " + cache_token()}},
                                  message.dump()})
            .body);
  }

  /// True if it would now run the script.
  bool wins() {
    upload_url = call("CreateCacheEntry").value("signed_upload_url", "");
    return !upload_url.empty();
  }

  void finish(int exit_code, const std::string& output) const {
    const std::string body =
        nlohmann::json{{"v", "run-once-v1"}, {"exit", exit_code}, {"output", output}}.dump();
    send_web_request(origin,
                     {"PUT", upload_url.substr(origin.size()), {{"x-ms-blob-type", "BlockBlob"}}, body});
    BOOST_TEST_REQUIRE((call("FinalizeCacheEntryUpload", {{"size_bytes", body.size()}}).at("ok") == true));
  }

  void store(int exit_code, const std::string& output) {
    BOOST_TEST_REQUIRE(wins());
    finish(exit_code, output);
  }

  nlohmann::json reuse() {
    BOOST_TEST_REQUIRE(!wins());
    const std::string url = call("GetCacheEntryDownloadURL").at("signed_download_url");
    return nlohmann::json::parse(send_web_request(origin, {"GET", url.substr(origin.size())}).body);
  }

  std::string origin;
  std::string upload_url;
};

}  // namespace holdfast::testing
