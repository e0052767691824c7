#include "core/code/text_edits.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/storage/path_prefix.hpp"

namespace train {
namespace {

// Each piece ends with its delimiter.
std::vector<std::string_view> pieces_of(std::string_view text, std::string_view delimiters) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const auto length = std::min(text.find_first_of(delimiters), text.size() - 1) + 1;
    pieces.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return pieces;
}

// `from` starts at `offset` in the whole text. Each of `levels` has the delimiters of smaller pieces than the last.
void add_edits(std::vector<TextEdit>& edits, std::size_t offset, std::string_view from, std::string_view to,
               std::span<const std::string_view> levels) {
  if (from == to) return;

  if (!levels.empty()) {
    const auto from_pieces = pieces_of(from, levels.front());
    const auto to_pieces = pieces_of(to, levels.front());
    if (from_pieces.size() == to_pieces.size()) {
      for (std::size_t index = 0; index < from_pieces.size(); ++index) {
        add_edits(edits, offset, from_pieces[index], to_pieces[index], levels.subspan(1));
        offset += from_pieces[index].size();
      }
      return;
    }
  }

  // Only ASCII is left out at either end, so that no character is cut in two.
  const auto is_same_ascii = [](char a, char b) { return a == b && static_cast<unsigned char>(a) < 0x80; };
  while (!from.empty() && !to.empty() && is_same_ascii(from.front(), to.front())) {
    from.remove_prefix(1);
    to.remove_prefix(1);
    ++offset;
  }
  while (!from.empty() && !to.empty() && is_same_ascii(from.back(), to.back())) {
    from.remove_suffix(1);
    to.remove_suffix(1);
  }
  edits.push_back({.offset = offset, .length = from.size(), .text = std::string(to)});
}

}  // namespace

std::vector<TextEdit> find_edits(std::string_view from, std::string_view to) {
  constexpr std::array<std::string_view, 2> kLinesThenWords{"\n", kPathDelimiters};
  std::vector<TextEdit> edits;
  add_edits(edits, 0, from, to, kLinesThenWords);
  return edits;
}

std::optional<std::string> apply_edits(std::string_view text, const std::vector<TextEdit>& edits) {
  std::string result;
  std::size_t position = 0;
  for (const auto& edit : edits) {
    if (edit.offset < position || edit.offset > text.size()) return std::nullopt;
    if (edit.length > text.size() - edit.offset) return std::nullopt;
    result += text.substr(position, edit.offset - position);
    result += edit.text;
    position = edit.offset + edit.length;
  }
  result += text.substr(position);
  return result;
}

}  // namespace train
