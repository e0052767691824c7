#include "cli/flags/splitting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/spec/job_size.hpp"

namespace train::cli {
namespace {

// Whether `text` starts like a path (/, ./, ../, ~/) or a URI.
bool starts_like_location(const std::string& text) {
  if (text.empty()) return false;
  const auto first_segment = text.substr(0, text.find('/'));
  const bool is_scheme = first_segment.ends_with(':') && !contains(first_segment, "=");
  return is_scheme || contains({"", ".", "..", "~"}, first_segment);
}

}  // namespace

Strings split_list(std::string_view text) {
  std::string_view separator = ",";
  const auto second_caret = text.find('^', 1);
  if (text.starts_with('^') && second_caret != std::string_view::npos && second_caret > 1) {
    separator = text.substr(1, second_caret - 1);
    text.remove_prefix(second_caret + 1);
  }
  // Once split, an item takes many times the memory of its text.
  const auto separators = (text.size() - replace_all(text, separator, "").size()) / separator.size();
  if (separators > kMaxArguments)
    throw usage_error(fmt::format("the list has more than the limit of {} items", kMaxArguments));

  auto items = split(text, separator);
  if (items.back().empty()) items.pop_back();
  return items;
}

StringPair split_assignment(const std::string& item, const std::string& hint) {
  if (auto parts = split_once(item, "=")) return *parts;
  throw usage_error(fmt::format("expected KEY=VALUE, found '{}'", item), hint);
}

StringPair split_mapping(const std::string& text) {
  for (auto equals = text.find('='); equals != std::string::npos; equals = text.find('=', equals + 1)) {
    const auto rest = text.substr(equals + 1);
    if (starts_like_location(rest)) return {text.substr(0, equals), rest};
  }
  if (std::ranges::count(text, '=') > 1) {
    throw usage_error(fmt::format("cannot tell where TO starts in '{}'", text), "start a relative path with ./");
  }
  return split_assignment(text);
}

StringPair split_file(const std::string& text) {
  // The URI starts after the last "=" before its scheme. Without a scheme it must be an absolute path.
  const auto scheme_end = text.find("://");
  const auto equals = text.rfind('=', scheme_end);
  const bool has_uri = equals != std::string::npos && (scheme_end != std::string::npos || text[equals + 1] == '/');
  if (!has_uri) return {text, ""};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace train::cli
