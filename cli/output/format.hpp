#pragma once

#include <cstdint>

#include "core/document/value.hpp"

namespace train::cli {

// The text at a dotted path such as labels.team. The items of a list are joined by ";".
std::string text_at(const Value& record, const std::string& path);
// Throws unless `path` starts with one of the `known` fields.
void check_field(const std::string& path, const Strings& known);

// Columns that are two spaces apart. The first row is the heading.
std::string make_table(const std::vector<Strings>& rows);

// What --format says.
class Format {
 public:
  enum class Kind : std::uint8_t { table, json, yaml, value, csv, none };

  // `known` are the fields that the records have.
  Format(std::string_view text, const Strings& known);

  [[nodiscard]] Kind kind() const { return kind_; }
  // Whether the command's own table is wanted.
  [[nodiscard]] bool is_plain_table() const { return kind_ == Kind::table && fields_.empty(); }
  // One record, or a list of them. `columns` serve a table that names none.
  [[nodiscard]] std::string print(const Value& records, const Strings& columns) const;

 private:
  [[nodiscard]] Value project(const Value& record) const;

  Kind kind_ = Kind::table;
  Strings fields_;
  bool heading_ = true;
};

}  // namespace train::cli
