#include "github/masks.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "github/workflow_commands.h"

namespace holdfast {
namespace {

constexpr std::size_t longest_scanned_line = std::size_t{1} << 20;

}  // namespace

void MaskFinder::scan(std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte == '\r' || byte == '\n') {
      end_line();
    } else if (line_.size() < longest_scanned_line) {
      line_ += byte;
    }
  }
}

Masks MaskFinder::finish() {
  end_line();
  return std::move(masks_);
}

void MaskFinder::end_line() {
  if (const auto command = find_command(line_, "add-mask")) {
    for (auto& part : split_list(command->data(), "\r\n")) masks_.insert(std::move(part));
  }
  line_.clear();
}

std::string blank_mask_commands(std::string_view text) {
  std::string blanked;
  for_each_log_line(text, [&](std::string_view line, std::string_view end) {
    const auto command = find_command(line, "add-mask");
    if (command) line.remove_suffix(command->escaped_data.size());
    blanked.append(line).append(command ? "***" : "").append(end);
  });
  return blanked;
}

std::string without_mask_commands(std::string_view text) {
  std::string rest;
  for_each_log_line(text, [&](std::string_view line, std::string_view end) {
    if (const auto command = find_command(line, "add-mask"))
      line = line.substr(0, command->older_form ? line.find("##[") : 0);
    rest.append(line).append(end);
  });
  return rest;
}

std::string apply_masks(std::string_view text, const Masks& masks) {
  // All are marked before any is replaced, since two may overlap.
  std::vector<bool> hidden(text.size());
  for (const std::string& mask : masks) {
    for (auto at = text.find(mask); at != text.npos; at = text.find(mask, at + 1)) {
      std::fill_n(hidden.begin() + static_cast<std::ptrdiff_t>(at), mask.size(), true);
    }
  }
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!hidden[at]) {
      shown += text[at];
    } else if (at == 0 || !hidden[at - 1]) {
      shown += "***";
    }
  }
  return shown;
}

}  // namespace holdfast
