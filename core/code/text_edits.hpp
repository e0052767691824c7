#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace train {

// Puts `text` in place of the `length` bytes at `offset`.
struct TextEdit {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;

  bool operator==(const TextEdit&) const = default;
};

// The edits that turn `from` into `to`, in order, for two texts that differ in some of their paths. The rest of the
// text stays out of them where it can: it may be private.
std::vector<TextEdit> find_edits(std::string_view from, std::string_view to);

// Nothing if the edits are out of order, or reach beyond the text.
std::optional<std::string> apply_edits(std::string_view text, const std::vector<TextEdit>& edits);

}  // namespace train
