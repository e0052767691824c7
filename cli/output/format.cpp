#include "cli/output/format.hpp"

#include <map>

#include "cli/output/field_path.hpp"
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
std::string heading_of(const std::string& field) {
  std::string heading;
  for (const char letter : field.substr(field.rfind('.') + 1)) {
    if (letter >= 'A' && letter <= 'Z') heading += '_';
    heading += letter;
  }
  return upper(heading);
}

std::string csv_cell(const std::string& text) {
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

Format::Format(std::string_view text, const Strings& known_fields) {
  try {
    parse(text, known_fields);
  } catch (const Error& error) {
    throw error.at("--format");
  }
}

void Format::parse(std::string_view text, const Strings& known_fields) {
  const auto open = text.find('(');
  auto name = trim(text.substr(0, open));
  if (name.ends_with("[no-heading]")) {
    heading_ = false;
    name.resize(name.find('['));
  }
  kind_ = parse_kind(name);

  if (open != std::string_view::npos) {
    if (!text.ends_with(')')) throw usage_error("the list of fields is not closed");
    const auto between_brackets = text.substr(open + 1, text.size() - open - 2);
    for (const auto& field : split(between_brackets, ",")) fields_.push_back(trim(field));
  }
  for (const auto& field : fields_) check_field(field, known_fields);

  const bool needs_fields = kind_ == Kind::value || kind_ == Kind::csv;
  if (needs_fields && fields_.empty()) throw usage_error("name the fields", "as in 'value(name,state)'");
}

Value Format::select_fields(const Value& record) const {
  if (fields_.empty()) return record;
  Value selected = Map();
  for (const auto& field : fields_) {
    // labels.team becomes {labels: {team: ...}}. `slot` makes a map of whatever an earlier field left on the way.
    Value* place = &selected;
    for (const auto& key : split(field, ".")) place = &place->slot(key);
    *place = value_at(record, field);
  }
  return selected;
}

std::string Format::print_document(Value records) const {
  if (records.is_list()) {
    for (auto& record : records.edit_items()) record = select_fields(record);
  } else {
    records = select_fields(records);
  }
  return kind_ == Kind::json ? to_pretty_json(records) : to_yaml(records);
}

std::vector<Strings> Format::rows_of(const List& records, const Strings& columns) const {
  const bool is_csv = kind_ == Kind::csv;
  std::vector<Strings> rows;
  if (kind_ != Kind::value && heading_) {
    auto& headings = rows.emplace_back();
    for (const auto& column : columns) headings.push_back(is_csv ? lower(heading_of(column)) : heading_of(column));
  }
  for (const auto& record : records) {
    auto& row = rows.emplace_back();
    for (const auto& column : columns) {
      const auto text = text_at(record, column);
      row.push_back(is_csv ? csv_cell(text) : text);
    }
  }
  return rows;
}

std::string Format::print(const Value& records, const Strings& default_columns) const {
  if (kind_ == Kind::none) return {};
  if (kind_ == Kind::json || kind_ == Kind::yaml) return print_document(redacted(records));

  const auto list = redacted(records.is_list() ? records : Value(List(1, records)));
  auto rows = rows_of(list.items(), fields_.empty() ? default_columns : fields_);
  if (kind_ == Kind::table) return make_table(rows);
  return join_rows(std::move(rows), kind_ == Kind::csv ? "," : "\t");
}

}  // namespace train::cli
