#include "core/spec/overlay_file.hpp"

// YAML takes a no-break space for a letter, so one beside a ":" or a "-" turns a map or a list into text. In our own
// files that shows as a value of the wrong type. An overlay has no schema here, so the spaces are looked for.
namespace train {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";

// Whether `text` reads like "key: value", "- item" or a padded value, with a no-break space for the space.
bool has_no_break_space_as_syntax(std::string_view text) {
  const auto space = text.find(kNoBreakSpace);
  if (space == std::string_view::npos) return false;

  const auto before = text.substr(0, space);
  const bool follows_key = before.ends_with(':') && !contains(before, " ");
  const bool is_padding = before.empty() || text.ends_with(kNoBreakSpace);
  return follows_key || before == "-" || is_padding;
}

// Whether the items or members under `key` may be any text.
bool holds_free_text(const std::string& key) {
  return contains({"args", "command", "annotations", "tags", "properties", "environmentVariables"}, key);
}

void refuse_no_break_spaces(const Field& field, bool may_be_any_text) {
  const auto& value = field.value();
  const bool is_free_text = may_be_any_text || field.key() == "value" || field.key() == "description";
  if (contains(field.key(), kNoBreakSpace) || (!is_free_text && has_no_break_space_as_syntax(value.text()))) {
    throw field.error("there is a no-break space here, probably pasted from a web page",
                      "replace it with a plain space");
  }
  if (!value.is_list() && !value.is_map()) return;

  for (const auto& child : value.is_list() ? field.items() : field.members()) {
    refuse_no_break_spaces(child, holds_free_text(field.key()));
  }
}

}  // namespace

Value read_overlay(const Field& map) {
  refuse_no_break_spaces(map, /*may_be_any_text=*/false);
  return map.members().empty() ? Value() : map.value();
}

}  // namespace train
