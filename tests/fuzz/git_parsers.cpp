// The parsers of what a git server sends, and of the remotes that people paste.
#include "fuzz/expect.h"
#include "fuzz/parsers.h"
#include "net/digest.h"
#include "stores/git/messages.h"
#include "stores/git/packets.h"
#include "stores/git/record_commit.h"
#include "stores/git/repository.h"

namespace holdfast::testing {
namespace {

using git::ObjectFormat;
using git::packet;

constexpr ObjectFormat fuzzed_format = ObjectFormat::sha1;
constexpr std::size_t checksum_bytes = 20;
constexpr const char* fuzzed_ref = "refs/holdfast/locks/deploy";

/// Git's parsers refuse by exceptions of their own, which the client turns into errors.
template <bool (*Property)(std::string_view)>
bool unless_refused(std::string_view input) {
  try {
    return Property(input);
  } catch (const git::DamagedReply&) {
    return false;
  } catch (const git::ReadRefused&) {
    return false;
  }
}

bool check_git_refs(std::string_view input) {
  for (const auto& [ref, id] : git::read_refs(input, "refs/holdfast/", fuzzed_format)) {
    expect(ref.starts_with("refs/holdfast/"), "only the refs that were asked for are given");
    expect(git::is_object_id(id, fuzzed_format), "an id is safe to send back");
  }
  expect(input.find("0000") != input.npos, "a listing that is cut short is refused");
  return true;
}

bool check_git_fetch(std::string_view input) {
  expect(git::read_pack(input).size() <= input.size(), "a pack is no larger than its reply");
  return true;
}

bool check_git_capabilities(std::string_view input) {
  const auto format = git::read_object_format(input);
  expect(!format || input.find("version 2") != input.npos, "only version 2 is taken");
  return format.has_value();
}

bool check_git_push_report(std::string_view input) {
  if (git::read_push_report(input, fuzzed_ref).verdict != git::PushReport::Verdict::applied) return true;
  git::Bands bands;
  for (const std::string_view payload : git::take_packets(input)) bands.add(payload);
  for (const std::string& words : {std::string("unpack ok"), fmt::format("ok {}", fuzzed_ref)})
    expect(bands.data.find(words) != std::string::npos, "a push counts only if the server said so");
  return true;
}

/// No fuzzer would hit upon a pack's checksum, so the input is a pack without it.
bool check_git_pack(std::string_view input) {
  constexpr git::PackLimits limits{.objects = 3, .bytes = 4096};
  const auto objects = git::decode_pack(std::string(input) + sha1(input), fuzzed_format, limits);
  if (!objects) return false;
  expect(objects->size() <= limits.objects, "the number of objects is bounded");
  for (const git::Object& object : *objects)
    expect(object.body.size() <= limits.bytes, "inflation is bounded");
  expect(git::decode_pack(git::encode_pack(*objects, fuzzed_format), fuzzed_format, limits) == objects,
         "objects survive a pack");
  return true;
}

/// The input is a commit, which comes with one file.
bool check_git_commit(std::string_view input) {
  const git::Object commit{git::ObjectType::commit, std::string(input)};
  const auto unpack_with = [&](const char* file) {
    const std::string pack = git::encode_pack({{git::ObjectType::blob, file}, commit}, fuzzed_format);
    return git::unpack_record(pack, commit.id(fuzzed_format), fuzzed_format);
  };
  const git::RecordCommit record = unpack_with("{}");
  expect(record.bytes == (record.serial > 0 ? "{}" : ""), "a record has a serial number");
  expect(record.serial <= limits::whole_number, "a serial number can be counted on from");
  if (record.serial == 0) return false;
  try {
    unpack_with("{ }");
  } catch (const git::DamagedReply&) {
    return true;
  }
  throw std::logic_error("Another file than the commit's was taken.");
}

git::Repository read_git_store(const std::string& text) {
  const StoreUrl url = parse_store_url(git::expand_store_name(text));
  if (url.scheme != "git+https" && url.scheme != "git+http")
    throw Error(Fault::usage, "It is another store.", "Name a git store.");
  return git::find_repository(url);
}

bool check_git_url(std::string_view input) {
  for (const char* form :
       {"git+https://{1}@github.com/{0}", "https://ci:{1}@github.com/{0}", "{0}://{1}@git.corp/a/b"})
    expect_secret_kept([&](auto secret) { read_git_store(fmt::format(fmt::runtime(form), input, secret)); });
  const git::Repository repository = read_git_store(std::string(input));
  expect(read_back([&] { return read_git_store(repository.label); }).remote() == repository.remote(),
         "a label names the same repository");
  expect(repository.remote().find_first_of("\r\n@#? ") == std::string::npos, "a remote is one plain URL");
  return true;
}

}  // namespace

std::vector<Parser> git_parsers() {
  const auto objects = git::objects_of({7, "{}"}, WallTime(), fuzzed_format);
  const std::string pack = git::encode_pack(objects, fuzzed_format);
  const std::string end(git::flush_packet);
  const auto report = [&](const std::string& line) {
    return packet("\1" + packet("unpack ok\n") + packet(line) + end) + end;
  };
  return {{"git_refs",
           unless_refused<check_git_refs>,
           {packet(fmt::format("{} {}\n", objects.front().id(fuzzed_format), fuzzed_ref)) + end, end}},
          {"git_fetch",
           unless_refused<check_git_fetch>,
           {packet("shallow-info\n") + "0001" + packet("packfile\n") + packet("\2wait") + packet("\1PACK") +
            end}},
          {"git_capabilities",
           unless_refused<check_git_capabilities>,
           {packet("# service=git-upload-pack\n") + end + packet("version 2\n") +
            packet("object-format=sha256\n") + end}},
          {"git_push_report",
           unless_refused<check_git_push_report>,
           {report(fmt::format("ok {}\n", fuzzed_ref)),
            packet("\2error: no\n") + report(fmt::format("ng {} hook declined\n", fuzzed_ref)),
            packet("ERR denied")}},
          {"git_pack", unless_refused<check_git_pack>, {pack.substr(0, pack.size() - checksum_bytes)}},
          {"git_commit", unless_refused<check_git_commit>, {objects.front().body}},
          {"git_url",
           check_git_url,
           {"git+https://github.com/acme/shop.git", "GIT+http://[::1]:3000/a/b%20c/~d/"}}};
}

}  // namespace holdfast::testing
