#include "cli/output/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "cli/output/table.hpp"
#include "core/base/error.hpp"
#include "core/base/unicode.hpp"
#include "core/document/json.hpp"
#include "core/document/redacted.hpp"
#include "core/document/yaml.hpp"

namespace train::cli {
namespace {

Format::Kind parse_kind(const std::string& name) {
  using enum Format::Kind;
  static const std::map<std::string, Format::Kind> kKinds{{"table", table}, {"json", json}, {"yaml", yaml},
                                                          {"value", value}, {"csv", csv},   {"none", none}};
  if (name == "get") return value;  // gcloud's other name for it
  return kKinds.at(parse_choice(name, {"table", "json", "yaml", "value", "csv", "none"}));
}

// createTime gives CREATE_TIME, and labels.team gives TEAM.
std::string heading_of(const Column& column) {
  if (!column.label.empty()) return column.label;
  const auto& field = column.field;
  std::string heading;
  for (const char letter : field.substr(field.rfind('.') + 1)) {
    if (letter >= 'A' && letter <= 'Z') heading += '_';
    heading += letter;
  }
  return upper(heading);
}

std::string_view without_sign(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return text;
}

bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

// Such as -7, +.5 or -1.5e-3.
bool is_decimal_number(std::string_view text) {
  const auto exponent = text.find_first_of("eE");
  const auto [whole, fraction] = cut(without_sign(text.substr(0, exponent)), ".");
  if (!is_digits(whole + fraction)) return false;
  return exponent == std::string_view::npos || is_digits(without_sign(text.substr(exponent + 1)));
}

// Whether a spreadsheet would run `text`. https://owasp.org/www-community/attacks/CSV_Injection
bool is_formula(std::string_view text) {
  // The last four are the full-width forms of the first four.
  constexpr auto kStarts =
      std::to_array<std::string_view>({"=", "+", "-", "@", "\t", "\r", "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20"});
  // Some spreadsheets trim a cell first.
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const auto starts_text = [text](std::string_view start) { return text.starts_with(start); };
  return std::ranges::any_of(kStarts, starts_text) && !is_decimal_number(text);
}

std::string csv_cell(std::string text) {
  // A leading apostrophe makes a spreadsheet take the cell as text.
  if (is_formula(text)) text.insert(0, "'");
  const bool needs_quotes = text.find_first_of(",\"") != std::string::npos;
  return needs_quotes ? '"' + replace_all(text, "\"", "\"\"") + '"' : text;
}

std::string join_rows(std::vector<Strings> rows, std::string_view separator) {
  std::string text;
  for (auto& row : rows) {
    for (auto& cell : row) cell = printable(cell);
    text += join(row, separator) + "\n";
  }
  return text;
}

}  // namespace

Format::Format(std::string_view text, const Strings& known_fields, Style style) : style_(style) {
  try {
    parse(text, known_fields);
  } catch (const Error& error) {
    throw error.at("--format");
  }
}

void Format::parse(std::string_view text, const Strings& known_fields) {
  const auto open = text.find('(');
  auto name = trim(text.substr(0, open));
  if (name.ends_with(']') && contains(name, "[")) {
    name.pop_back();
  }
  const auto [kind, attribute] = cut(name, "[");
  kind_ = parse_kind(kind);
  if (kind_ == Kind::csv) separator_ = ",";
  if (!attribute.empty()) parse_attribute(attribute);

  if (open != std::string_view::npos) {
    if (!text.ends_with(')')) throw usage_error("the list of fields is not closed");
    const auto between_brackets = text.substr(open + 1, text.size() - open - 2);
    columns_ = parse_columns(between_brackets, known_fields);
  }

  const bool needs_fields = kind_ == Kind::value || kind_ == Kind::csv;
  if (needs_fields && columns_.empty()) throw usage_error("name the fields", "as in 'value(name,state)'");
}

void Format::parse_attribute(const std::string& attribute) {
  const auto [name, value] = cut(attribute, "=");
  if (attribute == "no-heading") {
    heading_ = false;
  } else if (name == "separator" && kind_ == Kind::value) {
    separator_ = unquoted(value);
  } else {
    throw usage_error(fmt::format("[{}] is not supported", attribute), "use [no-heading] or value[separator=X]");
  }
}

bool Format::shows(std::string_view field) const {
  if (kind_ == Kind::none) return false;
  const auto is_in_field = [&](const Column& column) { return column.field.starts_with(field); };
  return columns_.empty() || std::ranges::any_of(columns_, is_in_field);
}

Value Format::select_fields(const Value& record) const {
  Value selected = columns_.empty() ? record : Map();
  for (const auto& column : columns_) {
    auto value = column.value_in(record);
    if (value.is_null() && style_ == Style::gcloud) continue;

    // labels.team becomes {labels: {team: ...}}. `slot` makes a map of whatever an earlier field left on the way.
    Value* place = &selected;
    for (const auto& key : split(column.field, ".")) place = &place->slot(key);
    *place = std::move(value);
  }
  if (style_ == Style::gcloud) std::ranges::sort(selected.edit_members(), {}, &Map::value_type::first);
  return selected;
}

std::string Format::print_document(Value records) const {
  if (records.is_list()) {
    for (auto& record : records.edit_items()) record = select_fields(record);
  } else {
    records = select_fields(records);
  }
  if (kind_ == Kind::json) return to_pretty_json(records);
  if (style_ == Style::own || !records.is_list()) return to_yaml(records);

  std::string documents;
  for (const auto& record : records.items()) documents += "---\n" + to_yaml(record);
  return documents;
}

std::vector<Strings> Format::rows_of(const List& records, const std::vector<Column>& columns) const {
  const bool is_csv = kind_ == Kind::csv;
  std::vector<Strings> rows;
  if (kind_ != Kind::value && heading_) {
    auto& headings = rows.emplace_back();
    for (const auto& column : columns) {
      const auto heading = heading_of(column);
      headings.push_back(is_csv ? csv_cell(lower(heading)) : heading);
    }
  }
  for (const auto& record : records) {
    auto& row = rows.emplace_back();
    for (const auto& column : columns) {
      const auto text = column.text_in(record);
      row.push_back(is_csv ? csv_cell(text) : text);
    }
  }
  return rows;
}

std::string Format::print(const Value& records, const Strings& default_columns) const {
  if (kind_ == Kind::none) return {};
  if (kind_ == Kind::json || kind_ == Kind::yaml) return print_document(redacted(records));

  const auto list = redacted(records.is_list() ? records : Value(List(1, records)));
  auto columns = columns_;
  if (columns.empty()) {
    for (const auto& field : default_columns) columns.push_back({.field = field});
  }
  auto rows = rows_of(list.items(), columns);
  if (kind_ == Kind::table) return make_table(rows);
  return join_rows(std::move(rows), separator_);
}

}  // namespace train::cli
