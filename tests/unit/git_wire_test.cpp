// Git's messages and objects. The replies are in the words of git 2.39 and 2.56, and of reports about GitHub.
#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include "lock/queue/format.h"
#include "net/digest.h"
#include "stores/git/messages.h"
#include "stores/git/packets.h"
#include "stores/git/record_commit.h"
#include "support/project_paths.h"
#include "support/scratch_dir.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(git_wire)

using namespace holdfast::git;
using Verdict = PushReport::Verdict;

constexpr ObjectFormat usual_format = ObjectFormat::sha1;
const std::string ref = "refs/holdfast/locks/denied";
const std::string some_id(40, 'a');

std::string push_reply(const std::string& status, const std::string& remarks = "") {
  return packet("\2" + remarks) + packet("\1" + packet("unpack ok\n") + packet(status + "\n") + "0000") +
         "0000";
}

Verdict verdict_on(const std::string& refusal, const std::string& remarks = "") {
  return read_push_report(push_reply(fmt::format("ng {} {}", ref, refusal), remarks), ref).verdict;
}

struct PackedCommit {
  ObjectId id;
  std::string pack;
};

PackedCommit pack_record(const RecordCommit& record, ObjectFormat format = usual_format) {
  const auto objects = objects_of(record, WallTime(), format);
  return {objects.front().id(format), encode_pack(objects, format)};
}

std::string with_checksum(const std::string& pack) { return pack + sha1(pack); }

BOOST_AUTO_TEST_CASE(a_names_ref_is_a_stored_format) {
  BOOST_TEST(ref_of({RecordKind::lock, "deploy"}) ==
             "refs/holdfast/locks/deploy-b7bd55c11b781b0ccc43aa6e57f9dadf0660e9d1d4e27e0979ee43a407d454ae");
  BOOST_TEST(ref_of({RecordKind::result, "../Größe  2.lock"}) ==
             "refs/holdfast/results/gr-e-2-lock-" + to_hex(sha256("../Größe  2.lock")));
  BOOST_TEST(ref_of({RecordKind::lock, "锁"}) == "refs/holdfast/locks/" + to_hex(sha256("锁")));
  const std::string long_name(1024, 'x');
  BOOST_TEST(ref_of({RecordKind::lock, long_name}) ==
             fmt::format("refs/holdfast/locks/{}-{}", long_name.substr(0, 40), to_hex(sha256(long_name))));
}

BOOST_AUTO_TEST_CASE(a_stored_record_opens_from_a_pack_that_git_made) {
  const auto fixtures = source_dir() / "tests/fixtures/format-2";
  const auto id_and_ref = testing::split(testing::trim(read_file(fixtures / "git-ref.txt")), ' ');
  const RecordCommit commit =
      unpack_record(read_file(fixtures / "git-record.pack"), id_and_ref.at(0), usual_format);
  BOOST_TEST(commit.serial == 2);
  const Record record = decode_record(commit.bytes, "fixture");
  BOOST_TEST(record.holders.at(0).identity.context == "Deploy #43");
  BOOST_TEST(ref_of({RecordKind::lock, record.name}) == id_and_ref.at(1));
}

BOOST_AUTO_TEST_CASE(a_record_survives_its_pack_in_both_formats_and_at_the_largest_size) {
  for (const ObjectFormat format : {ObjectFormat::sha1, ObjectFormat::sha256}) {
    for (const std::size_t size : {std::size_t{15}, std::size_t{16}, std::size_t{2048}, largest_record}) {
      const std::string bytes(size, 'x');
      const PackedCommit commit = pack_record({41, bytes}, format);
      const RecordCommit record = unpack_record(commit.pack, commit.id, format);
      BOOST_TEST(record.serial == 41);
      BOOST_TEST((record.bytes == bytes));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_pack_with_another_commit_or_another_file_or_a_changed_byte_is_damaged) {
  const PackedCommit asked = pack_record({1, "held"});
  const PackedCommit other = pack_record({1, "free"});
  BOOST_CHECK_THROW(unpack_record(other.pack, asked.id, usual_format), DamagedReply);

  auto objects = decode_pack(asked.pack, usual_format, {3, 4096}).value();
  objects.back().body = "free";
  BOOST_CHECK_THROW(unpack_record(encode_pack(objects, usual_format), asked.id, usual_format), DamagedReply);
  for (std::size_t at = 0; at < asked.pack.size(); ++at) {
    std::string changed = asked.pack;
    changed[at] ^= 1;
    BOOST_CHECK_THROW(unpack_record(changed, asked.id, usual_format), DamagedReply);
  }
}

BOOST_AUTO_TEST_CASE(an_object_is_not_inflated_past_the_limit_or_past_its_announced_size) {
  std::string bomb = encode_pack({{ObjectType::blob, std::string(largest_record + 1, '\0')}}, usual_format);
  BOOST_TEST(!decode_pack(bomb, usual_format, {3, largest_record}));
  // The third byte of the object's header has the highest bits of its size.
  bomb.resize(bomb.size() - 20);
  bomb.at(15) = 0;
  BOOST_CHECK_THROW(decode_pack(with_checksum(bomb), usual_format, {3, largest_record}), DamagedReply);
}

BOOST_AUTO_TEST_CASE(only_a_whole_listing_says_that_a_ref_is_missing) {
  BOOST_TEST(read_refs("0000", ref, usual_format).empty());
  const std::string line = packet(fmt::format("{} {}\n", some_id, ref));
  BOOST_TEST(read_refs(line + "0000", ref, usual_format).at(ref) == some_id);
  for (const std::string& reply : {std::string(), line, line.substr(0, 30), std::string("<html>")})
    BOOST_CHECK_THROW(read_refs(reply, ref, usual_format), DamagedReply);
  BOOST_CHECK_THROW(read_refs(packet("ERR no"), ref, usual_format), ReadRefused);
}

BOOST_AUTO_TEST_CASE(a_report_may_be_split_anywhere) {
  std::string reply;
  for (const char byte : packet("unpack ok\n") + packet("ok " + ref + "\n") + "0000")
    reply += packet({std::string{1, byte}});
  BOOST_TEST((read_push_report(reply + "0000", ref).verdict == Verdict::applied));
}

BOOST_AUTO_TEST_CASE(a_push_is_applied_only_if_the_server_says_so_of_this_ref) {
  BOOST_TEST((read_push_report(push_reply("ok " + ref + "2"), ref).verdict == Verdict::failed));
  BOOST_TEST((read_push_report("0000", ref).verdict == Verdict::failed));
  const std::string not_unpacked =
      packet("\1" + packet("unpack failed\n") + packet("ok " + ref) + "0000") + "0000";
  BOOST_TEST((read_push_report(not_unpacked, ref).verdict == Verdict::failed));
  BOOST_CHECK_THROW(read_push_report("", ref), DamagedReply);
}

BOOST_AUTO_TEST_CASE(each_servers_words_are_told_apart) {
  const std::string moved =
      fmt::format("cannot lock ref '{}': is at {} but expected {}", ref, some_id, some_id);
  for (const std::string& words :
       {moved, std::string("incorrect old value provided"), std::string("reference already exists")})
    BOOST_TEST((verdict_on(words) == Verdict::lost_race), words);
  BOOST_TEST((verdict_on("failed to update ref", "error: " + moved) == Verdict::lost_race));

  BOOST_TEST((verdict_on("failed to update ref", "error: Unable to create 'x.lock': File exists.") ==
              Verdict::failed));
  for (const char* words :
       {"failure", "Unable to determine if workflow can be created or updated due to timeout"})
    BOOST_TEST((verdict_on(words) == Verdict::failed), words);
  BOOST_TEST((verdict_on("cannot update " + ref) == Verdict::unclear));

  for (const char* words : {"pre-receive hook declined", "funny refname", "deny updating a hidden ref",
                            "push declined due to repository rule violations"})
    BOOST_TEST((verdict_on(words, "wanted a signature but expected none") == Verdict::forbidden), words);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
