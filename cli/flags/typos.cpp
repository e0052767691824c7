#include "cli/flags/typos.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/key_like.hpp"

namespace train::cli {

void refuse_pasted_dash(const std::string& word) {
  const auto after_dashes = std::string_view(word).substr(std::min(word.find_first_not_of('-'), word.size()));
  // The hyphens, the figure, en and em dashes, and the minus sign.
  for (const std::string_view dash : {"\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2212"}) {
    if (!after_dashes.starts_with(dash)) continue;
    throw usage_error(fmt::format("'{}' starts with a long dash, as text pasted from a web page may", word),
                      "type -- instead");
  }

  constexpr std::string_view kNoBreakSpace = "\u00a0";
  const bool in_flag_name = word.starts_with("--") && contains(cut(word, "=").first, kNoBreakSpace);
  if (word.starts_with(kNoBreakSpace) || in_flag_name) {
    throw usage_error(fmt::format("'{}' contains a no-break space, as text pasted from a web page may", word),
                      "type a plain space");
  }
}

void refuse_curly_quote(const Flag& flag, const std::string& value) {
  for (const std::string quote : {"\u201c", "\u201d", "\u2018", "\u2019"}) {
    // Free text may hold such quotes, but does not open with one.
    const bool opens_record_field = flag.shape == Setting::Shape::record && contains(value, "=" + quote);
    if (!value.starts_with(quote) && !opens_record_field) continue;
    const auto shown = flag.is_free_text || may_be_key(value) ? "the value" : value;
    throw usage_error(fmt::format("{} has a curly quote, as text pasted from a web page may", shown),
                      "type a straight quote instead");
  }
}

std::optional<std::string> closest_flag(const std::string& name, const FlagList& candidates) {
  Strings names;
  for (const auto* flag : candidates) names.emplace_back(flag->name);
  const auto dashed = replace_all(name, "_", "-");
  if (auto misspelt = nearest(dashed, names)) return misspelt;

  // Other tools count with a prefix: --num-nodes, --n-gpus.
  const auto [prefix, counted] = cut(dashed, "-");
  if (prefix == "num" || prefix == "n") return nearest(counted, names);
  return std::nullopt;
}

}  // namespace train::cli
