#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "lock/listing.h"
#include "stores/s3/client.h"

namespace holdfast {

/// A listing of a whole bucket. S3 takes a request for each object, so those go over several connections.
class BucketWalk {
public:
  BucketWalk(S3Client& s3, Listing& listing) : s3_(s3), listing_(listing) {}

  void for_each_page(const std::function<void(const S3Page&)>& visit);

  /// Calls `work` for each item below `items`, on several tasks that each have a client of their own.
  void spread(std::size_t items, const std::function<void(S3Client&, std::size_t item)>& work);

private:
  S3Client& s3_;
  Listing& listing_;
  /// They are kept from page to page. The first place stands for `s3_`, and stays empty.
  std::vector<std::unique_ptr<S3Client>> others_{StorePace{}.connections};
};

}  // namespace holdfast
