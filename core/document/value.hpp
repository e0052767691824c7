#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/text.hpp"

namespace train {

// A YAML or JSON tree. Maps keep their order, scalars their spelling (2.10 is not 2.1), and nodes their line.
// Reading a part that is absent or of another type gives an empty result; Fields is the strict reader.
class Value {
 public:
  enum class Type : std::uint8_t { null, boolean, number, string, list, map };
  using List = std::vector<Value>;
  using Map = std::vector<std::pair<std::string, Value>>;

  Value();
  Value(bool flag);
  Value(int number);
  Value(std::int64_t number);
  Value(const char* text);
  Value(std::string_view text);
  Value(std::string text);
  Value(List items);
  Value(Map members);
  Value(const Strings& items);
  Value(const StringMap& members);
  // A scalar that keeps `spelling` as its text.
  static Value scalar(Type type, std::string spelling);
  static Value decimal(double number);

  // Out of line, which keeps the many files that build trees quick to compile.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] bool is_null() const { return type_ == Type::null; }
  [[nodiscard]] bool is_list() const { return type_ == Type::list; }
  [[nodiscard]] bool is_map() const { return type_ == Type::map; }
  [[nodiscard]] bool is_scalar() const { return !is_null() && !is_list() && !is_map(); }
  // Null, "", [] or {}.
  [[nodiscard]] bool empty() const;
  // In the file that this was read from, counted from 1; otherwise 0.
  [[nodiscard]] int line() const { return line_; }
  void set_line(int line) { line_ = line; }

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] std::int64_t integer(std::int64_t otherwise = 0) const;
  [[nodiscard]] bool is_true() const;
  [[nodiscard]] const List& items() const;
  [[nodiscard]] const Map& members() const;
  [[nodiscard]] Strings texts() const;
  [[nodiscard]] StringMap text_map() const;
  [[nodiscard]] const Value& operator[](std::string_view key) const;
  // Whether the member is present and not null.
  [[nodiscard]] bool has(std::string_view key) const;
  // The first item of a list, or null.
  [[nodiscard]] const Value& first() const;
  // The first item of a list whose member `key` is `text`, or null.
  [[nodiscard]] const Value& find(std::string_view key, std::string_view text) const;

  // These first replace a value of another type with the empty list or map that they need.
  List& edit_items();
  Map& edit_members();
  // The member `key`, added as null if it is absent. Members are stored in a vector, so the reference dangles once
  // this map gains or loses a member: do not keep it across another slot, set or erase on the same map.
  Value& slot(std::string_view key);
  void set(std::string_view key, Value value);
  // Leaves out a value that is empty or false.
  void set_unless_empty(std::string_view key, Value value);
  void push(Value item);
  void erase(std::string_view key);

  // Compares types, spellings and the order of members, but not lines.
  bool operator==(const Value& other) const;

 private:
  std::variant<std::string, List, Map> content_;
  int line_ = 0;
  Type type_ = Type::null;
};

using List = Value::List;
using Map = Value::Map;

// Maps merge by key and null removes one. Lists whose items have a `name` merge by it; other lists are replaced.
void merge_into(Value& base, const Value& patch);

}  // namespace train
