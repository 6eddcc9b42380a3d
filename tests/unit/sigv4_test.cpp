#include "aws/sigv4.h"

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "support/needs.h"
#include "support/project_paths.h"
#include "support/scratch_dir.h"
#include "support/text.h"

namespace holdfast::testing {
BOOST_AUTO_TEST_SUITE(sigv4)

std::filesystem::path suite_dir() { return shared_dir() / "sigv4-suite/v4"; }

HttpRequest parse_request(const std::string& text) {
  const auto head_end = text.find("\n\n");
  const auto lines = testing::split(text.substr(0, head_end), '\n');
  const auto start = lines[0].find(' ');
  const auto target = lines[0].substr(start + 1, lines[0].rfind(' ') - start - 1);
  const auto mark = target.find('?');
  HttpRequest request{
      .method = lines[0].substr(0, start),
      .url = {.path = target.substr(0, mark), .query = mark == target.npos ? "" : target.substr(mark + 1)},
      .body = head_end == text.npos ? "" : text.substr(head_end + 2)};
  for (const auto& line : std::vector(lines.begin() + 1, lines.end())) {
    const auto colon = line.find(':');
    if (line.starts_with(' ')) {
      request.headers.back().second += "\n" + line;
    } else if (line.starts_with("Host:")) {
      request.url.host = line.substr(colon + 1);
    } else {
      request.headers.emplace_back(line.substr(0, colon), line.substr(colon + 1));
    }
  }
  return request;
}

std::string authorization(const HttpRequest& request) {
  return std::map(request.headers.begin(), request.headers.end()).at("Authorization");
}

BOOST_AUTO_TEST_CASE(matches_the_official_suite, *needs_folder(suite_dir())) {
  int cases = 0;
  for (const auto& entry : std::filesystem::directory_iterator(suite_dir())) {
    const auto context = nlohmann::json::parse(read_file(entry.path() / "context.json"));
    const auto& keys = context["credentials"];
    const Credentials credentials{
        keys["access_key_id"], Secret(keys["secret_access_key"].get<std::string>()),
        Secret(context.value("omit_session_token", false) ? "" : keys.value("token", ""))};
    const SigningScope scope{context["region"], context["service"], !context["normalize"].get<bool>(),
                             context["sign_body"]};
    HttpRequest request = parse_request(read_file(entry.path() / "request.txt"));
    if (scope.path_as_sent) request.url.path = url_escape_path(request.url.path);
    sign_request(request, credentials, scope,
                 std::chrono::sys_days(std::chrono::year(2015) / 8 / 30) + 12h + 36min);

    BOOST_TEST_INFO(entry.path().filename());
    BOOST_TEST(authorization(request) ==
               authorization(parse_request(read_file(entry.path() / "header-signed-request.txt"))));
    ++cases;
  }
  BOOST_TEST(cases == 38);
}

std::string s3_signature(HttpRequest request) {
  request.url.host = "examplebucket.s3.amazonaws.com";
  sign_request(request, {"AKIAIOSFODNN7EXAMPLE", Secret("wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY")},
               {"us-east-1", "s3", true, true}, std::chrono::sys_days(std::chrono::year(2013) / 5 / 24));
  return testing::split(authorization(request), '=').back();
}

BOOST_AUTO_TEST_CASE(matches_the_examples_in_the_s3_manual) {
  BOOST_TEST(s3_signature({.url = {.path = "/test.txt"}, .headers = {{"Range", "bytes=0-9"}}}) ==
             "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
  BOOST_TEST(s3_signature({.method = "PUT",
                           .url = {.path = url_escape_path("/test$file.text")},
                           .headers = {{"Date", "Fri, 24 May 2013 00:00:00 GMT"},
                                       {"x-amz-storage-class", "REDUCED_REDUNDANCY"}},
                           .body = "Welcome to Amazon S3."}) ==
             "98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd");
  BOOST_TEST(s3_signature({.url = {.path = "/", .query = "max-keys=2&prefix=J"}}) ==
             "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace holdfast::testing
