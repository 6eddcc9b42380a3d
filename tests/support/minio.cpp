#include "support/minio.h"

#include "support/dummy_keys.h"

namespace holdfast::testing {

Minio::Minio(std::string scheme, const Words& options)
    : scheme_(std::move(scheme)),
      server_(concat({"minio", "server", data_.path(), "--quiet", "--address", port_.address()}, options),
              {.env = {{"MINIO_UPDATE", "off"},
                       {"MINIO_BROWSER", "off"},
                       {"MINIO_CALLHOME_ENABLE", "off"},
                       {"MINIO_ROOT_USER", dummy_access_key},
                       {"MINIO_ROOT_PASSWORD", dummy_secret_key}}},
              [this] { return ready(); }) {}

Minio& Minio::shared() {
  static Minio minio;
  return minio;
}

bool Minio::ready() const {
  return send_web_request(url(), {.target = "/minio/health/cluster"}).status == 200;
}

}  // namespace holdfast::testing
