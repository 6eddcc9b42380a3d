#include "aws/profile_file.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace holdfast {
namespace {

std::string_view without_comment(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); ++at) {
    const bool starts_word = text[at - 1] == ' ' || text[at - 1] == '\t';
    if (starts_word && (text[at] == '#' || text[at] == ';')) return trim(text.substr(0, at));
  }
  return trim(text);
}

std::string_view without_quotes(std::string_view text) {
  const bool quoted = text.size() > 1 && text.find_first_of("\"'") == 0 && text.back() == text.front();
  return quoted ? text.substr(1, text.size() - 2) : text;
}

bool is_setting_name(std::string_view name) {
  return !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == name.npos;
}

class ProfileParser {
public:
  explicit ProfileParser(std::string_view path) : path_(path) {}

  void take_line(std::string_view line) {
    ++line_number_;
    const auto text = trim(line);
    if (text.empty() || text.starts_with('#') || text.starts_with(';')) return;
    if (text.starts_with('[')) return take_header(text);
    take_setting(text, static_cast<std::size_t>(text.data() - line.data()));
  }

  ProfileSections sections() && { return std::move(sections_); }

private:
  void take_header(std::string_view text) {
    const auto end = text.find(']');
    if (end == text.npos) throw bad_line("has no closing bracket");
    const auto rest = trim(text.substr(end + 1));
    if (!rest.empty() && rest.find_first_of("#;") != 0) throw bad_line("has more after its closing bracket");
    std::string name(text.substr(1, end - 1));
    std::erase_if(name, [](char letter) { return letter == '"' || letter == '\''; });
    section_ = &sections_[join(split_list(name, " \t"), " ")];
    parent_.clear();
  }

  void take_setting(std::string_view text, std::size_t indent) {
    const auto separator = text.find_first_of("=:");
    const auto name = to_lower(trim(text.substr(0, separator)));
    if (separator == text.npos || !is_setting_name(name)) throw bad_line("is not of the form name = value");
    if (section_ == nullptr) throw bad_line("comes before any [section]");
    const auto typed = text.substr(separator + 1);
    // A command line has quote marks and semicolons of its own.
    const auto value = name == "credential_process" ? trim(typed) : without_quotes(without_comment(typed));

    const bool nested = !parent_.empty() && indent > parent_indent_;
    if (!value.empty()) (*section_)[nested ? parent_ + "." + name : name] = value;
    if (nested) return;
    parent_ = value.empty() ? name : "";
    parent_indent_ = indent;
  }

  [[nodiscard]] Error bad_line(std::string_view problem) const {
    return {Fault::usage, fmt::format("Line {} of {} {}.", line_number_, printable(path_), problem),
            "The file should be UTF-8 text with sections such as [default], each followed by lines such as "
            "region = eu-west-1."};
  }

  std::string_view path_;
  int line_number_ = 0;
  ProfileSections sections_;
  ProfileSettings* section_ = nullptr;
  /// The last setting, if it had no value and so may have others indented under it.
  std::string parent_;
  std::size_t parent_indent_ = 0;
};

}  // namespace

ProfileSections parse_profile_file(std::string_view text, std::string_view path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  ProfileParser parser(path);
  const bool has_line_feeds = text.find('\n') != text.npos;
  for (const auto& line : split(text, has_line_feeds ? "\n" : "\r")) parser.take_line(line);
  return std::move(parser).sections();
}

}  // namespace holdfast
