#include "stores/s3/blobs.h"

#include "base/retry.h"
#include "stores/record_name.h"

namespace holdfast {
namespace {

class S3Blobs final : public BlobStore {
public:
  S3Blobs(std::unique_ptr<S3Client> s3, Clock& clock) : s3_(std::move(s3)), clock_(clock) {}

  void put(const BlobId& id, const Source& source, const Pulse& pulse) override {
    s3_->upload(blob_object_name(id), source, pulse, clock_.now() + longest_transfer);
  }

  bool get(const BlobId& id, const ByteRange& range, const PlacedSink& sink, const Pulse& pulse) override {
    return s3_->download(blob_object_name(id), range, sink, pulse, clock_.now() + longest_transfer);
  }

  void remove(const BlobId& id) override {
    s3_->remove(blob_object_name(id), clock_.now() + longest_request);
  }

  [[nodiscard]] std::unique_ptr<BlobStore> another_connection() const override {
    return open_s3_blobs(s3_->another_connection(), clock_);
  }

private:
  std::unique_ptr<S3Client> s3_;
  Clock& clock_;
};

}  // namespace

std::unique_ptr<BlobStore> open_s3_blobs(std::unique_ptr<S3Client> s3, Clock& clock) {
  return std::make_unique<S3Blobs>(std::move(s3), clock);
}

}  // namespace holdfast
