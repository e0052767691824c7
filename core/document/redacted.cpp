#include "core/document/redacted.hpp"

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

}  // namespace train
