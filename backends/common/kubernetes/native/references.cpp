#include "backends/common/kubernetes/native/references.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/base/error.hpp"

namespace train::k8s {
namespace {

struct TextPiece {
  // Text as it is meant, or the name between the brackets of $(NAME).
  std::string text;
  bool is_reference = false;
};

std::vector<TextPiece> split_references(std::string_view text) {
  std::vector<TextPiece> pieces(1);
  while (!text.empty()) {
    const auto end = text.starts_with("$(") ? text.find(')') : std::string_view::npos;
    if (end != std::string_view::npos) {
      pieces.push_back({.text = std::string(text.substr(2, end - 2)), .is_reference = true});
      pieces.emplace_back();
      text.remove_prefix(end + 1);
      continue;
    }
    pieces.back().text += text.front();
    text.remove_prefix(text.starts_with("$$") ? 2 : 1);
  }
  return pieces;
}

}  // namespace

LateText LateText::plain(std::string_view text) {
  LateText result;
  result.text_ = replace_all(text, "$", "$$");
  return result;
}

LateText LateText::variable(std::string_view name) {
  LateText result;
  result.text_ = fmt::format("$({})", name);
  return result;
}

LateText LateText::parse(std::string_view text, const std::map<std::string, LateText>& known) {
  LateText result;
  for (const auto& piece : split_references(text)) {
    if (!piece.is_reference) {
      result.text_ += plain(piece.text).text_;
    } else if (known.contains(piece.text)) {
      result.text_ += known.at(piece.text).text_;
    } else {
      result.text_ += plain("$(" + piece.text + ")").text_;
    }
    // Variables that repeat each other could otherwise double the text at every step.
    constexpr std::size_t kLongestText = 1 << 20;
    if (result.text_.size() > kLongestText)
      throw usage_error("with its variables filled in, this is longer than 1 MiB");
  }
  return result;
}

bool LateText::has_variables() const { return std::ranges::any_of(split_references(text_), &TextPiece::is_reference); }

std::string LateText::plain_text() const { return replace_all(text_, "$$", "$"); }

std::string LateText::as_shell_word() const {
  std::string word;
  for (const auto& piece : split_references(text_)) {
    if (piece.is_reference) word += fmt::format("\"${}\"", piece.text);
    if (!piece.is_reference && !piece.text.empty()) word += shell_quote(piece.text);
  }
  return word.empty() ? "''" : word;
}

void LateText::replace_name(std::string_view name, const LateText& replacement) {
  const auto is_name_character = [](char c) { return is_alnum(c) || c == '-' || c == '_' || c == '.'; };
  const auto wanted = plain(name).text_;
  for (auto at = text_.find(wanted); at != std::string::npos; at = text_.find(wanted, at + 1)) {
    const auto end = at + wanted.size();
    const bool starts_name = at == 0 || !(is_name_character(text_[at - 1]) || text_[at - 1] == ')');
    if (!starts_name || (end < text_.size() && is_name_character(text_[end]))) continue;
    text_.replace(at, wanted.size(), replacement.text_);
    at += replacement.text_.size() - 1;
  }
}

}  // namespace train::k8s
