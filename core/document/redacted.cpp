#include "core/document/redacted.hpp"

#include <algorithm>
#include <utility>

#include "core/base/redaction.hpp"

namespace train {

Value redacted(Value value) {
  if (value.type() == Value::Type::string) return redact(value.text());
  if (value.is_list()) {
    for (auto& item : value.edit_items()) item = redacted(std::move(item));
  } else if (value.is_map()) {
    for (auto& [key, member] : value.edit_members()) member = redacted(std::move(member));
  }
  return value;
}

bool holds_secret(const Value& value) {
  if (value.is_list()) return std::ranges::any_of(value.items(), holds_secret);
  if (value.is_map()) return std::ranges::any_of(value.members(), holds_secret, &Map::value_type::second);
  return value.type() == Value::Type::string && redact(value.text()) != value.text();
}

}  // namespace train
