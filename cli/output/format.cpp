#include "cli/output/format.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/backend/plan.hpp"
#include "core/base/error.hpp"
#include "core/base/unicode.hpp"
#include "core/document/json.hpp"
#include "core/document/redacted.hpp"
#include "core/document/yaml.hpp"

namespace train::cli {
namespace {

// gcloud's names for our fields.
std::string own_name(const std::string& field) {
  static const StringMap kAliases{{"displayName", "name"}, {"errorMessage", "reason"}, {"status", "state"}};
  return kAliases.contains(field) ? kAliases.at(field) : field;
}

Value step(const Value& value, const std::string& key) {
  if (!value.is_list()) return value[key];
  Value picked;
  for (const auto& item : value.items()) picked.push(item[key]);
  return picked;
}

Value value_at(const Value& record, const std::string& path) {
  const auto keys = split(replace_all(replace_all(replace_all(path, "[]", ""), "[", "."), "]", ""), ".");
  auto value = record[record.has(keys[0]) ? keys[0] : own_name(keys[0])];
  for (const auto& key : Strings(keys.begin() + 1, keys.end())) {
    const auto index = value.is_list() ? to_integer(key) : std::nullopt;
    value = !index                                              ? step(value, key)
            : *index >= 0 && *index < std::ssize(value.items()) ? Value(value.items()[*index])
                                                                : Value();
  }
  return value;
}

std::string flat_text(const Value& value) {
  if (value.is_scalar()) return value.text();
  Strings parts;
  for (const auto& item : value.items()) parts.push_back(item.is_map() ? to_json(item) : flat_text(item));
  for (const auto& [key, member] : value.members()) parts.push_back(key + "=" + flat_text(member));
  return join(parts, ";");
}

// createTime gives CREATE_TIME.
std::string heading_of(const std::string& field) {
  std::string heading;
  for (const char c : field.substr(field.rfind('.') + 1)) heading += (c >= 'A' && c <= 'Z' ? "_" : "") + upper({&c, 1});
  return heading;
}

std::string csv_cell(const std::string& text) {
  return text.find_first_of(",\"") == std::string::npos ? text : '"' + replace_all(text, "\"", "\"\"") + '"';
}

}  // namespace

std::string text_at(const Value& record, const std::string& path) { return flat_text(value_at(record, path)); }

void check_field(const std::string& path, const Strings& known) {
  if (!only_alnum_or(path, "._-[]"))
    throw usage_error(fmt::format("'{}' is not a field", path),
                      "write it like state or labels.team; there are no transforms");
  const auto name = path.substr(0, path.find_first_of(".["));
  if (!contains(known, name) && !contains(known, own_name(name)))
    throw usage_error(fmt::format("unknown field '{}'", name), suggest(name, known));
}

std::string make_table(const std::vector<Strings>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], character_count(printable(row[column])));
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto cell = printable(row[column]);
      line += cell + std::string(widths[column] + 2 - character_count(cell), ' ');
    }
    table += trim_trailing(line, ' ') + "\n";
  }
  return table;
}

Format::Format(std::string_view text, const Strings& known) {
  static const Strings kNames{"table", "json", "yaml", "value", "csv", "none"};
  try {
    const auto open = text.find('(');
    auto name = trim(text.substr(0, open));
    heading_ = !name.ends_with("[no-heading]");
    if (!heading_) name.resize(name.find('['));
    if (name == "get") name = "value";  // gcloud's other name for it
    kind_ = static_cast<Kind>(std::ranges::find(kNames, parse_choice(name, kNames)) - kNames.begin());
    if (open != std::string_view::npos) {
      if (!text.ends_with(')')) throw usage_error("the list of fields is not closed");
      for (const auto& field : split(text.substr(open + 1, text.size() - open - 2), ","))
        check_field(fields_.emplace_back(trim(field)), known);
    }
    if (fields_.empty() && (kind_ == Kind::value || kind_ == Kind::csv))
      throw usage_error("name the fields", "as in 'value(name,state)'");
  } catch (const Error& error) {
    throw error.at("--format");
  }
}

Value Format::project(const Value& record) const {
  if (fields_.empty()) return record;
  Value chosen = Map();
  for (const auto& field : fields_) {
    auto* slot = &chosen;
    for (const auto& key : split(field, "."))
      slot = &(slot->is_null() || slot->is_map() ? * slot : * slot = Value()).slot(key);
    *slot = value_at(record, field);
  }
  return chosen;
}

std::string Format::print(const Value& records, const Strings& columns) const {
  if (kind_ == Kind::none) return {};
  auto list = redacted(records.is_list() ? records : Value(List(1, records)));
  if (kind_ == Kind::json || kind_ == Kind::yaml) {
    for (auto& record : list.edit_items()) record = project(record);
    if (kind_ == Kind::json) return to_pretty_json(records.is_list() ? list : list.first());
    return to_yaml(records.is_list() ? list : list.first());
  }
  const auto& fields = fields_.empty() ? columns : fields_;
  std::vector<Strings> rows;
  if (kind_ != Kind::value && heading_) {
    auto& headings = rows.emplace_back();
    for (const auto& field : fields)
      headings.push_back(kind_ == Kind::csv ? lower(heading_of(field)) : heading_of(field));
  }
  for (const auto& record : list.items()) {
    auto& row = rows.emplace_back();
    for (const auto& field : fields)
      row.push_back(kind_ == Kind::csv ? csv_cell(text_at(record, field)) : text_at(record, field));
  }
  if (kind_ == Kind::table) return make_table(rows);
  std::string text;
  for (auto& row : rows) {
    for (auto& cell : row) cell = printable(cell);
    text += join(row, kind_ == Kind::csv ? "," : "\t") + "\n";
  }
  return text;
}

}  // namespace train::cli
