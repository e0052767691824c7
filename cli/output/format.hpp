#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/document/value.hpp"

namespace train::cli {

// The value of --format, such as json or csv[no-heading](name,state).
class Format {
 public:
  enum class Kind : std::uint8_t { table, json, yaml, value, csv, none };

  // `known_fields` are those that the records have.
  Format(std::string_view text, const Strings& known_fields);

  [[nodiscard]] Kind kind() const { return kind_; }
  // Whether it asks for a table and names no fields, so that a command may print its own layout.
  [[nodiscard]] bool is_plain_table() const { return kind_ == Kind::table && fields_.empty(); }

  // One record, or a list of them, with secrets hidden. `default_columns` serve a table that names no fields.
  [[nodiscard]] std::string print(const Value& records, const Strings& default_columns) const;

 private:
  void parse(std::string_view text, const Strings& known_fields);
  [[nodiscard]] Value select_fields(const Value& record) const;
  [[nodiscard]] std::string print_document(Value records) const;
  [[nodiscard]] std::vector<Strings> rows_of(const List& records, const Strings& columns) const;

  Kind kind_ = Kind::table;
  Strings fields_;
  bool heading_ = true;
};

}  // namespace train::cli
