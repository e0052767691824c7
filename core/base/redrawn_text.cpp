#include "core/base/redrawn_text.hpp"

#include <algorithm>
#include <cstdint>

namespace train {
namespace {

constexpr std::string_view kRedrawingControls = "\r\b\x1b";
constexpr std::size_t kMaxRedrawnRows = 32;

bool moves_back(std::string_view sequence) {
  return !sequence.empty() && contains("ADFG", sequence.substr(sequence.size() - 1));
}

void remove_last_character(std::string& text) {
  constexpr unsigned kContinuationMask = 0xC0;
  constexpr unsigned kContinuationByte = 0x80;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.back());
    text.pop_back();
    if ((byte & kContinuationMask) != kContinuationByte) return;
  }
}

}  // namespace

std::size_t control_sequence_size(std::string_view text) {
  if (!text.starts_with("\x1b[")) return 0;
  const auto last = text.find_first_not_of("0123456789;?", 2);
  return last != std::string_view::npos && is_alpha(text[last]) ? last + 1 : 0;
}

bool is_redrawn(std::string_view text) {
  // Every log line passes through here, and a search for one character is much faster than one for several.
  for (auto at = text.find('\x1b'); at != std::string_view::npos; at = text.find('\x1b', at + 1)) {
    if (moves_back(text.substr(at, control_sequence_size(text.substr(at))))) return true;
  }
  if (text.find('\b') != std::string_view::npos) return true;

  const auto first_return = text.find('\r');
  if (first_return == std::string_view::npos) return false;
  const auto last_text = text.find_last_not_of('\r');
  if (last_text == std::string_view::npos || first_return > last_text) return false;
  return first_return == 0 || text.find('\r', first_return + 1) < last_text || text.ends_with('\r');
}

void RedrawnRows::write(std::string_view text) {
  while (!text.empty()) {
    std::size_t size = 1;
    if (text.front() == '\r') {
      is_at_start_ = true;
    } else if (text.front() == '\b') {
      ++backspaces_;
    } else if (const auto sequence_size = control_sequence_size(text)) {
      size = sequence_size;
      if (!obey(text.substr(0, size))) draw(text.substr(0, size));
    } else {
      size = std::min(text.find_first_of(kRedrawingControls, 1), text.size());
      draw(text.substr(0, size));
    }
    text.remove_prefix(size);
  }
}

bool RedrawnRows::obey(std::string_view sequence) {
  const auto parameter = sequence.substr(2, sequence.size() - 3);
  const auto count = static_cast<std::size_t>(std::max<std::int64_t>(to_integer(parameter).value_or(1), 1));
  switch (sequence.back()) {
    case 'A':
    case 'F': move_up(count); return true;
    case 'D': backspaces_ += count; return true;
    case 'G': is_at_start_ = true; return true;
    case 'K':
      if (parameter == "2") rows_[cursor_].clear();
      draw("");
      return true;
    // These hide and show the cursor.
    case 'h':
    case 'l': return parameter == "?25";
    // A colour after the last frame must not erase it.
    case 'm': return is_at_start_ && (parameter.empty() || parameter == "0");
    default: return false;
  }
}

void RedrawnRows::draw(std::string_view text) {
  auto& row = rows_[cursor_];
  if (is_at_start_) row.clear();
  for (; backspaces_ > 0 && !row.empty(); --backspaces_) remove_last_character(row);
  is_at_start_ = false;
  backspaces_ = 0;
  row += text;
}

void RedrawnRows::move_up(std::size_t count) {
  // The rows above were final when they ended, so they begin again.
  const auto new_rows = std::min(count - std::min(count, cursor_), kMaxRedrawnRows - rows_.size());
  rows_.insert(rows_.begin(), new_rows, "");
  cursor_ -= std::min(count, cursor_);
  is_at_start_ = true;
}

Strings RedrawnRows::end_line() {
  if (cursor_ + 1 < rows_.size()) {
    ++cursor_;
    is_at_start_ = true;
    return {};
  }
  auto final_rows = rows();
  *this = {};
  return final_rows;
}

Strings RedrawnRows::rows() const {
  Strings visible;
  for (const auto& row : rows_) {
    auto text = trim_trailing(row, ' ');
    if (!text.empty()) visible.push_back(std::move(text));
  }
  return visible;
}

std::string last_frame(std::string_view line) {
  if (!is_redrawn(line)) return std::string(line);
  RedrawnRows rows;
  rows.write(line);
  return join(rows.rows(), " ");
}

}  // namespace train
