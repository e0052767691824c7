#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"
#include "core/base/text_range.hpp"

namespace train {

// Finds a secret however it is escaped: for JSON, Python, a URL, XML or a shell. Every library escapes a different set
// of characters, so each character is matched by itself, in any of its spellings.
class SecretPattern {
 public:
  // `secret` must not be empty.
  explicit SecretPattern(std::string_view secret);

  // The matches may overlap.
  TextRanges find_all(std::string_view text) const;
  // Where the first match begins that more text could complete or extend. The size of `text` if there is none.
  std::size_t find_unfinished(std::string_view text) const;

 private:
  struct Match {
    // 0 if there is no match.
    std::size_t length = 0;
    bool needs_more_text = false;
  };

  Match match_start_of(std::string_view text) const;

  // The secret is cut into parts: runs of letters and digits, which nothing escapes, and single other characters.
  // Each is an index into `spellings_`.
  std::vector<std::size_t> parts_;
  std::vector<Strings> spellings_;
  // Every match holds this, which rules out most text with one search.
  std::string longest_run_;
  std::string first_bytes_;
  std::size_t max_length_ = 0;
};

}  // namespace train
