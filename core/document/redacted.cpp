#include "core/document/redacted.hpp"

#include <algorithm>
#include <utility>

#include "core/base/redaction.hpp"

namespace train {
namespace {

// Most keys are the names of fields, which a secret such as "password" must not change.
std::string redacted_key(const std::string& key) { return contains(key, "://") ? redact(key) : key; }

bool member_holds_secret(const Map::value_type& member) {
  return redacted_key(member.first) != member.first || holds_secret(member.second);
}

}  // namespace

Value redacted(Value value) {
  if (value.type() == Value::Type::string) return redact(value.text());
  if (value.is_list()) {
    for (auto& item : value.edit_items()) item = redacted(std::move(item));
  } else if (value.is_map()) {
    for (auto& [key, member] : value.edit_members()) {
      key = redacted_key(key);
      member = redacted(std::move(member));
    }
  }
  return value;
}

bool holds_secret(const Value& value) {
  if (value.is_list()) return std::ranges::any_of(value.items(), holds_secret);
  if (value.is_map()) return std::ranges::any_of(value.members(), member_holds_secret);
  return value.type() == Value::Type::string && redact(value.text()) != value.text();
}

}  // namespace train
