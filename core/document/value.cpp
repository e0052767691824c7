#include "core/document/value.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace train {
namespace {

template <typename Part, typename Variant>
const Part& part_or_empty(const Variant& content) {
  static const Part kEmpty;
  const auto* part = std::get_if<Part>(&content);
  return part ? *part : kEmpty;
}

// When an allocation fails inside the copy constructor of GCC 12's std::variant, it destroys an alternative that was
// never built. So the alternative is copied by itself, and then moved in.
template <typename Variant>
Variant copy_content(const Variant& content) {
  return std::visit([](auto copy) { return Variant(std::move(copy)); }, content);
}

const Value& null_value() {
  static const Value kNull;
  return kNull;
}

bool is_named_list(const Value& value) {
  return !value.items().empty() &&
         std::ranges::all_of(value.items(), [](const Value& item) { return item.has("name"); });
}

void merge_maps(Value& base, const Value& patch) {
  if (!base.is_map()) {
    base = Map();
    base.set_line(patch.line());
  }
  for (const auto& [key, value] : patch.members()) {
    if (value.is_null()) {
      base.erase(key);
    } else {
      merge_into(base.slot(key), value);
    }
  }
}

// The item called `name`, which is added as null if there is none.
Value& item_named(List& items, const Value& name) {
  for (auto& item : items) {
    if (item["name"] == name) return item;
  }
  items.emplace_back();
  return items.back();
}

}  // namespace

Value::Value() = default;
Value::Value(bool flag) : content_(std::string(flag ? "true" : "false")), type_(Type::boolean) {}
Value::Value(int number) : Value(static_cast<std::int64_t>(number)) {}
Value::Value(std::int64_t number) : content_(std::to_string(number)), type_(Type::number) {}
Value::Value(const char* text) : Value(std::string(text)) {}
Value::Value(std::string_view text) : Value(std::string(text)) {}
Value::Value(std::string text) : content_(std::move(text)), type_(Type::string) {}
Value::Value(List items) : content_(std::move(items)), type_(Type::list) {}
Value::Value(Map members) : content_(std::move(members)), type_(Type::map) {}
Value::Value(const Strings& items) : Value(List(items.begin(), items.end())) {}
Value::Value(const StringMap& members) : Value(Map(members.begin(), members.end())) {}
Value::Value(const Value& other) : content_(copy_content(other.content_)), line_(other.line_), type_(other.type_) {}
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) {
  if (this != &other) *this = Value(other);
  return *this;
}
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

Value Value::scalar(Type type, std::string spelling) {
  Value value(std::move(spelling));
  value.type_ = type;
  return value;
}

Value Value::decimal(double number) { return scalar(Type::number, fmt::format("{}", number)); }

bool Value::empty() const { return text().empty() && items().empty() && members().empty(); }
const std::string& Value::text() const { return part_or_empty<std::string>(content_); }
std::int64_t Value::integer(std::int64_t otherwise) const { return to_integer(text()).value_or(otherwise); }
bool Value::is_true() const { return to_boolean(text()).value_or(false); }
const List& Value::items() const { return part_or_empty<List>(content_); }
const Map& Value::members() const { return part_or_empty<Map>(content_); }

Strings Value::texts() const {
  Strings result;
  for (const auto& item : items()) result.push_back(item.text());
  return result;
}

StringMap Value::text_map() const {
  StringMap result;
  for (const auto& [key, value] : members()) result[key] = value.text();
  return result;
}

const Value& Value::operator[](std::string_view key) const {
  for (const auto& [name, value] : members()) {
    if (name == key) return value;
  }
  return null_value();
}

bool Value::has(std::string_view key) const { return !(*this)[key].is_null(); }

const Value& Value::first() const { return items().empty() ? null_value() : items().front(); }

const Value& Value::find(std::string_view key, std::string_view text) const {
  for (const auto& item : items()) {
    if (item[key].text() == text) return item;
  }
  return null_value();
}

List& Value::edit_items() {
  if (!is_list()) *this = List();
  return std::get<List>(content_);
}

Map& Value::edit_members() {
  if (!is_map()) *this = Map();
  return std::get<Map>(content_);
}

Value& Value::slot(std::string_view key) {
  auto& map = edit_members();
  for (auto& [name, value] : map) {
    if (name == key) return value;
  }
  map.emplace_back(key, Value());
  return map.back().second;
}

void Value::set(std::string_view key, Value value) { slot(key) = std::move(value); }

void Value::set_unless_empty(std::string_view key, Value value) {
  const bool is_false = value.type() == Type::boolean && !value.is_true();
  if (!value.empty() && !is_false) set(key, std::move(value));
}

void Value::push(Value item) { edit_items().push_back(std::move(item)); }

void Value::erase(std::string_view key) {
  if (is_map()) std::erase_if(edit_members(), [&](const auto& member) { return member.first == key; });
}

bool Value::operator==(const Value& other) const { return type_ == other.type_ && content_ == other.content_; }

void merge_into(Value& base, const Value& patch) {
  if (patch.is_map()) {
    merge_maps(base, patch);
  } else if (is_named_list(base) && is_named_list(patch)) {
    for (const auto& item : patch.items()) merge_into(item_named(base.edit_items(), item["name"]), item);
  } else {
    base = patch;
  }
}

}  // namespace train
