#include <boost/test/unit_test.hpp>

#include "aws/credential_chain.h"
#include "lock/listing.h"
#include "stores/s3/client.h"
#include "support/dummy_keys.h"
#include "support/fault_proxy.h"
#include "support/kept_log.h"
#include "support/minio.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

struct ProxiedRecords {
  Snapshot read(const Snapshot& known = {}) const { return records->read(id, known, never); }
  WriteResult write(const std::string& bytes, const Version& seen) const {
    return records->write(id, bytes, seen, never);
  }

  KeptLog log;
  TestBucket bucket = Minio::shared().new_bucket();
  FaultProxy proxy{bucket.endpoint()};
  std::string url = "s3://" + bucket.name() + "/team?endpoint=" + proxy.url();
  std::unique_ptr<RecordStore> records = open_store_parts(url, {}, log.runtime).records;
  RecordId id{RecordKind::lock, "a b+é/c.d?"};
};

BOOST_FIXTURE_TEST_SUITE(s3_requests, ProxiedRecords, *needs("minio"))

WebReply s3_failure(int status, const std::string& code) {
  return {status, "<Error><Code>" + code + "</Code></Error>", {{"Date", "Fri, 24 May 2013 00:00:00 GMT"}}};
}

auto has_fault(Fault fault) {
  return [fault](const Error& error) { return error.fault() == fault; };
}

BOOST_AUTO_TEST_CASE(a_buckets_own_host_is_no_endpoint_but_a_server_of_that_name_is) {
  // Opening sends nothing.
  const auto open_at = [&](const std::string& host) {
    open_store_parts("s3://locks?endpoint=https://" + host, {}, log.runtime);
  };
  for (const char* host : {"locks.s3.eu-west-1.amazonaws.com", "locks.nyc3.digitaloceanspaces.com"})
    BOOST_CHECK_EXCEPTION(open_at(host), Error, has_fault(Fault::usage));
  BOOST_CHECK_NO_THROW(open_at("locks.example.test"));
  BOOST_CHECK_NO_THROW(open_at("example.test/old-locks"));
}

BOOST_AUTO_TEST_CASE(only_r2_is_taken_to_limit_the_writes_to_a_key) {
  const auto between_writes = [&](const std::string& host) {
    return open_store_parts("s3://locks?endpoint=https://" + host, {}, log.runtime)
        .records->pace()
        .between_writes;
  };
  BOOST_TEST((between_writes("1a2b.r2.cloudflarestorage.com") == 1s));
  BOOST_TEST((between_writes("1a2b.eu.R2.cloudflarestorage.com:8443") == 1s));
  BOOST_TEST((between_writes("1a2b.r2.cloudflarestorage.com.example.test") == 0s));
}

BOOST_AUTO_TEST_CASE(only_the_current_version_can_be_replaced) {
  BOOST_TEST(!read().bytes);
  const auto first = write("1", "").version;
  const Snapshot seen = read();
  BOOST_TEST(seen.version == first);
  BOOST_TEST(read(seen).bytes.value() == "1");
  BOOST_TEST(mentions(log.text, "-> 304"));
  BOOST_TEST((write("2", "").outcome == WriteOutcome::conflict));
  BOOST_TEST((write("3", records->impossible_version().value()).outcome == WriteOutcome::conflict));
  BOOST_TEST((write("4", first).outcome == WriteOutcome::applied));
  BOOST_TEST(read(seen).bytes.value() == "4");
  BOOST_TEST(proxy.connections() == 1);
  BOOST_TEST(omits(log.text, dummy_access_key));
}

BOOST_AUTO_TEST_CASE(a_listing_follows_every_page_and_skips_other_objects) {
  BOOST_TEST((write("lock", "").outcome == WriteOutcome::applied));
  bucket.put("team/a@result", "result");
  proxy.answer(any_request(), {200,
                               "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>a+/="
                               "</NextContinuationToken></ListBucketResult>",
                               s3_failure(200, "").headers});
  proxy.intercept([](const WebRequest& request) { return request.query("continuation-token") == "a+/="; },
                  [&](const WebRequest&) {
                    return send_web_request(
                        bucket.endpoint(), {.target = "/" + bucket.name() + "?encoding-type=url&list-type=2"},
                        "s3");
                  });
  std::string visited;
  Listing listing(log.runtime);
  records->for_each(RecordKind::lock, listing, [&](const Snapshot& record) { visited += *record.bytes; });
  BOOST_TEST(visited == "lock");
  BOOST_TEST(proxy.faults() == 2);
}

BOOST_AUTO_TEST_CASE(an_object_can_be_put_and_removed_without_conditions) {
  S3Client client(find_s3_location(parse_store_url(url), {}),
                  find_credential_source(dummy_region, log.runtime), log.runtime);
  BOOST_TEST((client.put("a b", "", std::nullopt, never).outcome == WriteOutcome::applied));
  BOOST_TEST(client.list("a", "", never).keys.at(0) == "a b");
  client.remove("a b", never);
  BOOST_TEST(bucket.list().empty());
}

BOOST_AUTO_TEST_CASE(a_denied_read_counts_as_absent_only_until_the_record_is_known_to_exist) {
  proxy.answer(with_method("GET"), s3_failure(403, "AccessDenied"), FaultProxy::always);
  proxy.answer(with_method("PUT"), s3_failure(412, "PreconditionFailed"));
  BOOST_TEST(!read().bytes);
  BOOST_TEST((write("1", "").outcome == WriteOutcome::conflict));
  BOOST_CHECK_EXCEPTION(read(), Error, has_fault(Fault::denied));
}

BOOST_AUTO_TEST_CASE(failures_are_classified_by_status_and_code) {
  const std::vector<std::pair<WebReply, Fault>> failures{
      {s3_failure(503, "SlowDown"), Fault::overloaded},
      {{429}, Fault::overloaded},
      {{502, "<html>"}, Fault::unreachable},
      {s3_failure(200, "InternalError"), Fault::unreachable},
      {s3_failure(400, "ExpiredToken"), Fault::denied},
      {s3_failure(404, "NoSuchBucket"), Fault::unusable},
      {{404, "not found"}, Fault::unusable},
      {s3_failure(501, "NotImplemented"), Fault::unusable},
      {{200, std::string(limits::reply_bytes + 1, 'x'), {{"ETag", "x"}}}, Fault::unusable}};
  for (const auto& [reply, fault] : failures) {
    proxy.answer(any_request(), reply);
    BOOST_TEST_INFO(reply.status);
    BOOST_CHECK_EXCEPTION(write("1", ""), Error, has_fault(fault));
  }
  proxy.answer(any_request(), s3_failure(409, "ConditionalRequestConflict"));
  BOOST_TEST((write("1", "").outcome == WriteOutcome::unknown));
  BOOST_CHECK_EXCEPTION(write("1", "a\r\nInjected: 1"), Error, has_fault(Fault::usage));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace holdfast::testing
