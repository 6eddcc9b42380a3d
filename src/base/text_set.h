#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

/// Finds many texts in one pass over a stream, in a time that does not depend on their number. It is the
/// automaton of Aho and Corasick.
class TextSet {
public:
  /// All that a search has to remember of the bytes so far. It starts at 0.
  using State = std::uint32_t;

  TextSet() : TextSet(std::vector<std::string_view>()) {}

  /// `texts` are in order, all different, and not empty. Each is then known by its index.
  explicit TextSet(const std::vector<std::string_view>& texts);

  /// Takes bytes from the front of `bytes` until one of the texts ends, and returns the longest that ends
  /// there. Nothing if it took them all.
  std::optional<std::size_t> find_next(State& state, std::string_view& bytes) const;

  /// The longest of the other texts that the text `index` ends with.
  [[nodiscard]] std::optional<std::size_t> longest_ending_of(std::size_t index) const;

  [[nodiscard]] std::size_t size_of(std::size_t index) const { return texts_[index].size; }
  [[nodiscard]] std::size_t longest() const { return longest_; }

private:
  static constexpr std::uint32_t no_text = UINT32_MAX;

  /// Stands for the start of one or more texts. The children of all nodes lie in the order of their parents.
  struct Node {
    State first_child = 0;
    /// The node for the longest ending of this one's bytes.
    State fallback = 0;
    std::uint32_t longest_text = no_text;
  };

  struct Text {
    std::size_t size;
    std::uint32_t longest_ending = no_text;
  };

  void add_nodes(const std::vector<std::string_view>& texts);
  void link_nodes();
  [[nodiscard]] State after(State state, char byte) const;

  /// There is one more than there are states, to mark the end of the last one's children.
  std::vector<Node> nodes_;
  /// For each node, the byte that leads to it.
  std::string labels_;
  std::vector<Text> texts_;
  /// The pairs of bytes that a text can start with. Most of any stream is passed over by this alone.
  std::bitset<std::size_t{1} << 16> openings_;
  std::size_t longest_ = 0;
};

}  // namespace holdfast
