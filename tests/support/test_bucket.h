#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/web.h"

namespace holdfast::testing {

/// A new, empty bucket on an S3 server that takes the dummy keys. A failed request throws.
class TestBucket {
public:
  explicit TestBucket(std::string endpoint);

  const std::string& name() const { return name_; }
  const std::string& endpoint() const { return endpoint_; }
  /// s3://NAME?endpoint=..., to which "&option=value" can be added.
  std::string store_url() const { return store_url_via(endpoint_); }
  std::string store_url_via(const std::string& endpoint) const;

  std::optional<std::string> get(const std::string& key) const;
  void put(const std::string& key, const std::string& body = "") const;
  void remove(const std::string& key) const;
  /// Every page, in the server's order.
  std::vector<std::string> list(const std::string& prefix = "") const;

private:
  WebReply send(const std::string& method, const std::string& path, const std::string& body = "") const;

  std::string endpoint_;
  std::string name_;
};

}  // namespace holdfast::testing
