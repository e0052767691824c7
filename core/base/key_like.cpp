#include "core/base/key_like.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace train {
namespace {

// `run` holds only letters and digits.
bool looks_random(std::string_view run) {
  // Words with digits are short: "python3", "central1".
  constexpr std::ptrdiff_t kMaxWordWithDigits = 8;
  const auto size = std::ssize(run);
  if (size <= kMaxWordWithDigits) return false;

  const auto digits = std::ranges::count_if(run, is_digit);
  const auto capitals = std::ranges::count_if(run, [](char c) { return c >= 'A' && c <= 'Z'; });
  // Half of the letters of base64 are capitals, far more than in camelCase.
  const bool has_random_case = capitals < size && capitals * 3 > size;
  return digits > 0 || has_random_case;
}

}  // namespace

bool may_be_key(std::string_view text) {
  constexpr std::size_t kMaxNameLength = 60;
  if (text.size() > kMaxNameLength) return true;

  while (!text.empty()) {
    const std::string_view run(text.begin(), std::ranges::find_if_not(text, is_alnum));
    if (looks_random(run)) return true;
    text.remove_prefix(std::max<std::size_t>(run.size(), 1));
  }
  return false;
}

}  // namespace train
