// Each limit works to the last unit, and past it comes a refusal that names it. All under caps on memory and
// time.
#include <fmt/core.h>
#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "end-to-end/proxied_bucket.h"
#include "support/folder_store.h"
#include "support/needs.h"
#include "support/sanitizers.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(limits_hold, FolderStore)

constexpr std::size_t mebibyte = 1 << 20;
constexpr std::size_t gibibyte = 1 << 30;

/// Time is counted on the processor, which a loaded machine does not change.
Words caps(std::size_t memory) {
  if (under_sanitizer) return {};
  return {"prlimit", "--core=0", "--cpu=20", fmt::format("--data={}", memory)};
}

Finished capped(const LockClient& client, const Words& arguments, const std::filesystem::path& cwd = {}) {
  return run_process(concat(caps(96 * mebibyte), client.command(arguments)), {.cwd = cwd});
}

Finished try_capped(const LockClient& client, const Words& arguments) {
  return capped(client, concat(concat({"run", "-n"}, arguments), {"--", "true"}));
}

void expect_limit(const Finished& result, const std::string& limit, int exit_code = exit_usage) {
  BOOST_TEST(result.exited(exit_code));
  BOOST_TEST(mentions(result.err, limit));
  BOOST_TEST(result.err.size() < 1000U);
}

Words numbered(int count) {
  Words words;
  for (int number = 0; number < count; ++number) words.push_back(fmt::format("n{}", number));
  return words;
}

std::string pool_of(int count) {
  std::string option = "--pool=";
  for (const auto& entry : numbered(count)) option += entry + ",";
  return option;
}

const std::string idle_record_start =
    R"({"format":1,"name":"deploy","verified":true,"fence":1,"slots":1,"holders":[],"waiters":[])";

std::string idle_record_of(std::size_t size) {
  return idle_record_start + std::string(size - idle_record_start.size() - 1, ' ') + "}";
}

BOOST_AUTO_TEST_CASE(a_name_of_1024_bytes) {
  const auto acquired = capped(client, {"acquire", std::string(1022, 'X') + "é"});
  BOOST_TEST(acquired.exited(0));
  BOOST_TEST(capped(client, {"release", acquired.out}).exited(0));
  expect_limit(try_capped(client, {std::string(1023, 'X') + "é"}), "1024");
  expect_limit(try_capped(client, {std::string(100'000, 'X')}), "1024");
}

BOOST_AUTO_TEST_CASE(thirty_two_names_at_once) {
  expect_limit(try_capped(client, numbered(33)), "32");
  expect_limit(try_capped(client, numbered(10'000)), "32");
  BOOST_TEST(is_empty(folder.path()));
  const auto acquired = capped(client, concat({"acquire"}, numbered(32)));
  BOOST_TEST(split(acquired.out, '\n').size() == 32U);
  expect_limit(capped(client, {"release", acquired.out + client.acquire({"another"})}), "32");
  BOOST_TEST(capped(client, {"release", acquired.out}).exited(0));
  BOOST_TEST(try_capped(client, numbered(32)).exited(0));
}

BOOST_AUTO_TEST_CASE(a_thousand_slots) {
  BOOST_TEST(try_capped(client, {"--slots=1000", "deploy"}).exited(0));
  BOOST_TEST(try_capped(client, {pool_of(1000), "deploy"}).exited(0));
  for (const auto& option : Words{"--slots=1001", "--slots=99999999999999999999", pool_of(1001)})
    expect_limit(try_capped(client, {option, "deploy"}), "1000");
}

BOOST_AUTO_TEST_CASE(a_thousand_waiters_with_contexts_of_4_kib) {
  const std::string context(4096, 'x');
  client.acquire({"deploy"});
  auto record = nlohmann::json::parse(folder.read("deploy@holdfast"));
  for (const auto& id : numbered(999))
    record["waiters"].push_back({{"id", id}, {"context", context}, {"since", 1}, {"poll", 1000}});
  folder.write("deploy@holdfast", record.dump());

  Contender last(client, {"--context", context, "deploy"});
  BOOST_TEST_REQUIRE(last.queues_at(1000));
  expect_limit(capped(client, {"run", "deploy", "--", "true"}), "1000 waiters");
  expect_limit(try_capped(client, {"--context", context + "x", "deploy"}), "4096");
}

BOOST_AUTO_TEST_CASE(a_record_of_8_mib) {
  folder.write("deploy@holdfast", idle_record_of(8 * mebibyte));
  BOOST_TEST(try_capped(client, {"deploy"}).exited(0));
  for (const std::size_t size : {8 * mebibyte + 1, 100 * gibibyte}) {
    resize_file(folder / "deploy@holdfast", size);
    expect_limit(try_capped(client, {"deploy"}), "8 MiB", exit_unusable);
    BOOST_TEST(file_size(folder / "deploy@holdfast") == size);
  }
}

BOOST_AUTO_TEST_CASE(a_record_within_the_limit_that_is_all_brackets) {
  folder.write("deploy@holdfast", std::string(8 * mebibyte, '['));
  expect_limit(try_capped(client, {"deploy"}), "damaged", exit_unusable);
}

BOOST_FIXTURE_TEST_CASE(a_reply_of_8_mib, ProxiedBucket, *needs("minio")) {
  bucket.put("deploy@holdfast", idle_record_of(8 * mebibyte));
  BOOST_TEST(try_capped(direct, {"deploy"}).exited(0));
  for (const std::size_t size : {8 * mebibyte + 1, 100 * mebibyte}) {
    proxy.answer(any_request(), {.body = std::string(size, ' ')});
    expect_limit(try_capped(proxied, {"deploy"}), "8 MiB", exit_unusable);
  }
}

BOOST_AUTO_TEST_CASE(stdout_past_64_mib_is_not_kept_in_memory) {
  const auto print = fmt::format("head -c {} /dev/zero", 400 * mebibyte);
  const Words to_nowhere{"sh", "-c", R"(exec "$@" >/dev/null)", "sh"};
  const auto command = client.command({"once", "build", "--", "sh", "-c", print});
  expect_limit(run_process(concat(to_nowhere, concat(caps(256 * mebibyte), command))), "64 MiB");
}

BOOST_AUTO_TEST_CASE(shared_files_are_streamed_up_to_5_gib) {
  const auto share = [&](const std::string& key, std::size_t size, const ScratchDir& place) {
    const Words make{"truncate", fmt::format("--size={}", size), "big"};
    return capped(client, concat({"once", "--path=big", key, "--"}, make), place.path());
  };
  const ScratchDir winner;
  const ScratchDir other;
  BOOST_TEST(share("fits", 128 * mebibyte, winner).exited(0));
  BOOST_TEST(share("fits", 0, other).exited(0));
  BOOST_TEST(file_size(other / "big") == 128 * mebibyte);
  expect_limit(share("too-big", 5 * gibibyte + 1, winner), "5 GiB", 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
