#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/output/column.hpp"
#include "core/document/value.hpp"

namespace train::cli {

// The value of --format, such as json or csv[no-heading](name,state).
class Format {
 public:
  enum class Kind : std::uint8_t { table, json, yaml, value, csv, none };
  // As gcloud prints JSON and YAML, keys are sorted, a field with no value is left out, and a list is a YAML document
  // for each item.
  enum class Style : std::uint8_t { own, gcloud };

  // `known_fields` are those that the records have.
  Format(std::string_view text, const Strings& known_fields, Style style = Style::own);

  [[nodiscard]] Kind kind() const { return kind_; }
  // Whether it asks for a table and names no fields, so that a command may print its own layout.
  [[nodiscard]] bool is_plain_table() const { return kind_ == Kind::table && columns_.empty(); }
  // Whether any part of that top-level field may be printed.
  [[nodiscard]] bool shows(std::string_view field) const;

  // One record, or a list of them, with secrets hidden. `default_columns` serve a table that names no fields.
  [[nodiscard]] std::string print(const Value& records, const Strings& default_columns) const;

 private:
  void parse(std::string_view text, const Strings& known_fields);
  void parse_attribute(const std::string& attribute);
  [[nodiscard]] Value select_fields(const Value& record) const;
  [[nodiscard]] std::string print_document(Value records) const;
  [[nodiscard]] std::vector<Strings> rows_of(const List& records, const std::vector<Column>& columns) const;

  Kind kind_ = Kind::table;
  Style style_;
  std::vector<Column> columns_;
  // Between the cells of `value` and `csv`.
  std::string separator_ = "\t";
  bool heading_ = true;
};

}  // namespace train::cli
