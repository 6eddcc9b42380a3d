#include "base/text_set.h"

#include <algorithm>
#include <deque>

namespace holdfast {
namespace {

std::size_t pair_of(char first, char second) {
  return std::size_t{static_cast<unsigned char>(first)} << 8 | static_cast<unsigned char>(second);
}

}  // namespace

TextSet::TextSet(const std::vector<std::string_view>& texts) {
  std::size_t most_nodes = 2;
  for (const std::string_view text : texts) {
    texts_.push_back({text.size()});
    longest_ = std::max(longest_, text.size());
    most_nodes += text.size();
    if (text.size() > 1) openings_.set(pair_of(text[0], text[1]));
    for (int next = 0; text.size() == 1 && next <= UINT8_MAX; ++next)
      openings_.set(pair_of(text[0], static_cast<char>(next)));
  }
  nodes_.reserve(most_nodes);
  add_nodes(texts);
  link_nodes();
}

void TextSet::add_nodes(const std::vector<std::string_view>& texts) {
  // The texts that start with a node's bytes are neighbours, since they are in order.
  struct Sharers {
    std::size_t first, end, depth;
  };
  std::deque<Sharers> waiting{{0, texts.size(), 0}};
  labels_ = {'\0'};
  for (; !waiting.empty(); waiting.pop_front()) {
    auto [first, end, depth] = waiting.front();
    Node& node = nodes_.emplace_back(Node{.first_child = static_cast<State>(labels_.size())});
    if (first < end && texts[first].size() == depth) node.longest_text = static_cast<std::uint32_t>(first++);
    while (first < end) {
      const char byte = texts[first][depth];
      std::size_t next = first + 1;
      while (next < end && texts[next][depth] == byte) ++next;
      labels_ += byte;
      waiting.push_back({first, next, depth + 1});
      first = next;
    }
  }
  nodes_.push_back({.first_child = static_cast<State>(labels_.size())});
}

void TextSet::link_nodes() {
  for (State parent = 1; parent < labels_.size(); ++parent) {
    for (State child = nodes_[parent].first_child; child < nodes_[parent + 1].first_child; ++child) {
      Node& node = nodes_[child];
      node.fallback = after(nodes_[parent].fallback, labels_[child]);
      const std::uint32_t shorter = nodes_[node.fallback].longest_text;
      if (node.longest_text == no_text) {
        node.longest_text = shorter;
      } else {
        texts_[node.longest_text].longest_ending = shorter;
      }
    }
  }
}

TextSet::State TextSet::after(State state, char byte) const {
  for (;; state = nodes_[state].fallback) {
    const State first = nodes_[state].first_child;
    const auto place = std::string_view(&labels_[first], nodes_[state + 1].first_child - first).find(byte);
    if (place != std::string_view::npos) return first + static_cast<State>(place);
    if (state == 0) return 0;
  }
}

std::optional<std::size_t> TextSet::find_next(State& state, std::string_view& bytes) const {
  for (std::size_t at = 0; at < bytes.size() && !texts_.empty();) {
    if (state == 0) {
      while (at + 1 < bytes.size() && !openings_[pair_of(bytes[at], bytes[at + 1])]) ++at;
    }
    state = after(state, bytes[at++]);
    if (nodes_[state].longest_text == no_text) continue;
    bytes.remove_prefix(at);
    return nodes_[state].longest_text;
  }
  bytes = {};
  return std::nullopt;
}

std::optional<std::size_t> TextSet::longest_ending_of(std::size_t index) const {
  if (texts_[index].longest_ending == no_text) return std::nullopt;
  return texts_[index].longest_ending;
}

}  // namespace holdfast
