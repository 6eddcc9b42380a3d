#include "stores/git/messages.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "stores/git/packets.h"

namespace holdfast::git {
namespace {

constexpr std::string_view sha256_capability = "object-format=sha256";

// Git has no codes for why it refuses a push, so these go by its words, and by those of its hosts.
constexpr std::array words_of_a_lost_race{"incorrect old value", "reference already exists",
                                          "reference does not exist", " but expected "};
constexpr std::array words_of_a_failure{"failure", "timeout", "unable to create", "unpacker error"};
constexpr std::array words_of_a_ban{"declined",         "deny ",      "denied",        "prohibited",
                                    "not allowed",      "forbidden",  "protected",     "funny refname",
                                    "refname conflict", "hidden ref", "rule violation"};

template <std::size_t Size>
bool has_any(const std::string& text, const std::array<const char*, Size>& words) {
  // A ref is named after its lock, whose words must not be taken for the server's.
  auto said = split(to_lower(text), " \n");
  std::erase_if(said, [](const std::string& word) { return word.find("refs/holdfast/") != word.npos; });
  const std::string lower = join(said, " ");
  return std::ranges::any_of(words, [&](const char* word) { return lower.find(word) != lower.npos; });
}

std::string command(std::string_view name, ObjectFormat format, const std::vector<std::string>& arguments) {
  std::string request = packet(fmt::format("command={}\n", name));
  if (format == ObjectFormat::sha256) request += packet(fmt::format("{}\n", sha256_capability));
  request += delimiter_packet;
  for (const std::string& argument : arguments) request += packet(argument + "\n");
  return request.append(flush_packet);
}

std::vector<std::string_view> packets_of_an_answer(std::string_view reply) {
  constexpr std::string_view error = "ERR ";
  auto packets = take_packets(reply);
  if (!packets.empty() && packets.back().starts_with(error))
    throw ReadRefused{std::string(packets.back().substr(error.size()))};
  return packets;
}

}  // namespace

std::string ask_for_refs(std::string_view prefix, ObjectFormat format) {
  return command("ls-refs", format, {fmt::format("ref-prefix {}", prefix)});
}

std::map<std::string, ObjectId> read_refs(std::string_view reply, std::string_view prefix,
                                          ObjectFormat format) {
  std::map<std::string, ObjectId> refs;
  for (const std::string_view payload : packets_of_an_answer(reply)) {
    const auto words = split(line_in(payload), " ");
    if (words.size() < 2 || !is_object_id(words[0], format)) throw DamagedReply("it is no list of refs");
    if (words[1].starts_with(prefix)) refs[words[1]] = words[0];
  }
  return refs;
}

std::string ask_for_commit(const ObjectId& id, ObjectFormat format) {
  // The depth bounds what comes if somebody has pushed a branch to the ref.
  return command("fetch", format, {"no-progress", "deepen 1", "want " + id, "done"});
}

std::string read_pack(std::string_view reply) {
  const auto packets = packets_of_an_answer(reply);
  auto next = std::ranges::find(packets, "packfile", line_in);
  if (next == packets.end()) throw DamagedReply("it holds no pack");
  Bands bands;
  while (++next != packets.end()) bands.add(*next);
  if (bands.data.empty() && !bands.remarks.empty()) throw ReadRefused{bands.remarks};
  return std::move(bands.data);
}

std::optional<ObjectFormat> read_object_format(std::string_view reply) {
  auto packets = take_packets(reply);
  // Some servers first name the service, in a message of its own.
  if (!packets.empty() && packets.front().starts_with("# service=")) packets = take_packets(reply);
  if (packets.empty() || line_in(packets.front()) != "version 2") return std::nullopt;
  return std::ranges::count(packets, sha256_capability, line_in) > 0 ? ObjectFormat::sha256
                                                                     : ObjectFormat::sha1;
}

std::string ask_for_update(const RefUpdate& update, std::string_view pack, ObjectFormat format) {
  const auto or_zeros = [&](const ObjectId& id) { return id.empty() ? zero_id(format) : id; };
  std::string line = fmt::format("{} {} {}{} report-status side-band-64k", or_zeros(update.old_id),
                                 or_zeros(update.new_id), update.ref, '\0');
  if (format == ObjectFormat::sha256) line.append(" ").append(sha256_capability);
  return packet(line).append(flush_packet).append(pack);
}

PushReport read_push_report(std::string_view reply, std::string_view ref) {
  using enum PushReport::Verdict;
  Bands bands;
  for (const std::string_view payload : take_packets(reply)) {
    if (payload.starts_with("ERR "))
      return {has_any(std::string(payload), words_of_a_ban) ? forbidden : failed, std::string(payload)};
    bands.add(payload);
  }
  if (bands.data.empty()) return {failed, bands.remarks};

  std::string_view report = bands.data;
  const auto lines = take_packets(report);
  const auto has_line = [&](const std::string& line) { return std::ranges::count(lines, line, line_in) > 0; };
  const std::string start_of_refusal = fmt::format("ng {} ", ref);
  const auto refusal =
      std::ranges::find_if(lines, [&](std::string_view line) { return line.starts_with(start_of_refusal); });
  if (refusal == lines.end())
    return {has_line("unpack ok") && has_line(fmt::format("ok {}", ref)) ? applied : failed, bands.remarks};

  const std::string status(line_in(refusal->substr(start_of_refusal.size())));
  const std::string reason = status + "\n" + bands.remarks;
  if (has_any(status, words_of_a_ban)) return {forbidden, reason};
  if (has_any(reason, words_of_a_lost_race)) return {lost_race, reason};
  return {has_any(reason, words_of_a_failure) ? failed : unclear, reason};
}

}  // namespace holdfast::git
