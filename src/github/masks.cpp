#include "github/masks.h"

#include <algorithm>

#include "base/text.h"

namespace holdfast {
namespace {

constexpr std::string_view mask_command = "add-mask";

}  // namespace

MaskFinder::MaskFinder()
    : commands_(
          mask_command, [](std::string_view /*text*/) {},
          [this](std::string_view /*line*/, const PrintedCommand& command) {
            for (auto& part : split_list(command.data(), "\r\n")) masks_.insert(std::move(part));
          }) {}

Masks MaskFinder::finish() {
  commands_.finish();
  return std::move(masks_);
}

void blank_mask_commands(const Source& text, const Sink& sink) {
  filter_commands(text, mask_command, sink, [&](std::string_view line, const PrintedCommand& command) {
    sink(line.substr(0, line.size() - command.escaped_data.size()));
    sink("***");
  });
}

std::string blank_mask_commands(std::string text) {
  std::string blanked;
  blank_mask_commands(source_of(std::move(text)), [&](std::string_view bytes) { blanked += bytes; });
  return blanked;
}

void cut_out_mask_commands(const Source& text, const Sink& sink) {
  filter_commands(text, mask_command, sink, [&](std::string_view line, const PrintedCommand& command) {
    sink(line.substr(0, command.older_form ? line.find("##[") : 0));
  });
}

std::string Masker::add(std::string_view bytes) {
  waiting_ += bytes;
  const std::uint64_t seen = start_ + waiting_.size();
  while (const auto mask = masks_.find_next(state_, bytes)) {
    const std::uint64_t end = seen - bytes.size();
    std::uint64_t start = end - masks_.size_of(*mask);
    for (; !hidden_.empty() && hidden_.back().end >= start; hidden_.pop_back())
      start = std::min(start, hidden_.back().start);
    hidden_.push_back({start, end});
  }
  // The last bytes may be the start of a mask.
  return take_up_to(seen - std::min(waiting_.size(), masks_.longest()));
}

std::string Masker::take_up_to(std::uint64_t end) {
  std::string shown;
  for (std::uint64_t at = start_; at < end;) {
    const Hidden next = hidden_.empty() ? Hidden{end, end} : hidden_.front();
    const bool is_hidden = next.start <= at;
    const std::uint64_t until = std::min(end, is_hidden ? next.end : next.start);
    if (!is_hidden) shown.append(waiting_, at - start_, until - at);
    if (is_hidden && !last_was_hidden_) shown += "***";
    if (is_hidden && until == next.end) hidden_.pop_front();
    last_was_hidden_ = is_hidden;
    at = until;
  }
  waiting_.erase(0, end - start_);
  start_ = end;
  return shown;
}

std::string apply_masks(std::string_view text, const Masks& masks) {
  Masker masker(masks);
  const std::string start = masker.add(text);
  return start + masker.finish();
}

}  // namespace holdfast
