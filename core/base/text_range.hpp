#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace train {

// The bytes of some text from `begin` up to, but without, `end`.
struct TextRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
};

using TextRanges = std::vector<TextRange>;

}  // namespace train
