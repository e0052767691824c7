#include "core/document/toml.hpp"

#include <fmt/format.h>

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace train {
namespace {

Value toml_to_value(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return flag->get();

  if (const auto* array = node.as_array()) {
    List items;
    for (const auto& item : *array) items.push_back(toml_to_value(item));
    return items;
  }
  if (const auto* table = node.as_table()) {
    Map members;
    for (const auto& [key, member] : *table) members.emplace_back(key.str(), toml_to_value(member));
    return members;
  }
  return {};
}

}  // namespace

Value parse_toml(const std::string& text, const std::string& origin) {
  // toml++ has no limit on its tree, so the text's size is limited instead.
  if (std::ssize(text) > kMiB) throw usage_error(origin + " is larger than the limit of 1 MiB for a TOML file");
  try {
    return toml_to_value(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw usage_error(fmt::format("{}:{}: not valid TOML: {}", origin, error.source().begin.line, error.description()));
  }
}

}  // namespace train
