#include "github/masks.h"

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "base/text.h"
#include "net/url.h"

namespace holdfast {
namespace {

constexpr std::size_t longest_scanned_line = std::size_t{1} << 20;
constexpr std::size_t shortest_likely_secret = 8;
constexpr std::string_view line_ends = "\r\n";

/// Where the value starts, if the line is an `add-mask` command in the current or the older form.
std::optional<std::size_t> find_masked_value(std::string_view line) {
  if (line.find("::") == line.npos && line.find("##[") == line.npos) return std::nullopt;
  const std::string lower = to_lower(line);
  const auto after = [&](std::size_t start, std::string_view end) -> std::optional<std::size_t> {
    const auto at = start == lower.npos ? start : lower.find(end, start + end.size());
    if (at == lower.npos) return std::nullopt;
    return at + end.size();
  };
  if (trim(lower).starts_with("::add-mask")) return after(lower.find("::"), "::");
  return after(lower.find("##[add-mask"), "]");
}

/// Only these escapes are the runner's. Any other percent sign stands for itself.
std::string unescape_command_data(std::string_view data) {
  std::string value;
  while (!data.empty()) {
    const std::string_view escape = data.substr(0, 3);
    const bool known = escape == "%25" || escape == "%0D" || escape == "%0A";
    value += known ? url_unescape(escape) : std::string(1, data.front());
    data.remove_prefix(known ? escape.size() : 1);
  }
  return value;
}

bool is_named_like_a_secret(std::string_view name) {
  const std::string lower = to_lower(name);
  const auto has = [&](const char* word) { return lower.find(word) != lower.npos; };
  return has("token") || has("secret") || has("password") || (lower.ends_with("key") && lower != "input_key");
}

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
  if (const auto start = find_masked_value(line_)) {
    for (auto& part : split_list(unescape_command_data(line_.substr(*start)), line_ends)) {
      masks_.insert(std::move(part));
    }
  }
  line_.clear();
}

Masks likely_secrets() {
  Masks secrets;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable(*entry);
    const auto equals = variable.find('=');
    if (equals == variable.npos || !is_named_like_a_secret(variable.substr(0, equals))) continue;
    for (auto& part : split_list(variable.substr(equals + 1), line_ends)) {
      if (part.size() >= shortest_likely_secret) secrets.insert(std::move(part));
    }
  }
  return secrets;
}

std::string blank_mask_commands(std::string_view text) {
  std::string blanked;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of(line_ends));
    const auto start = find_masked_value(line);
    blanked.append(line.substr(0, start.value_or(line.npos))).append(start ? "***" : "");
    blanked.append(text.substr(line.size(), 1));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return blanked;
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
