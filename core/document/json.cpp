#include "core/document/json.hpp"

#include <fmt/format.h>

#include <iterator>
#include <nlohmann/json.hpp>

#include "core/base/unicode.hpp"
#include "core/document/tree_builder.hpp"

namespace train {
namespace {

// The parser reports no positions, so lines are counted as it reads.
struct LineCountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* position;
  int* line;

  reference operator*() const { return *position; }
  LineCountingIterator& operator++() {
    *line += *position++ == '\n' ? 1 : 0;
    return *this;
  }
  bool operator==(const LineCountingIterator& other) const { return position == other.position; }
};

struct JsonEvents {
  TreeBuilder tree;
  int line = 1;

  bool add(Value value) {
    value.set_line(line);
    tree.add(std::move(value));
    return true;
  }
  bool open(Value container) {
    container.set_line(line);
    tree.open(std::move(container));
    return true;
  }
  bool close() {
    tree.close();
    return true;
  }

  bool null() { return add({}); }
  bool boolean(bool flag) { return add(flag); }
  bool number_integer(std::int64_t number) { return add(number); }
  bool number_unsigned(std::uint64_t number) { return add(Value::scalar(Value::Type::number, std::to_string(number))); }
  bool number_float(double, const std::string& text) { return add(Value::scalar(Value::Type::number, text)); }
  bool string(std::string& text) { return add(text); }
  bool key(std::string& text) { return add(text); }
  bool start_object(std::size_t) { return open(Map()); }
  bool start_array(std::size_t) { return open(List()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  static bool binary(nlohmann::json::binary_t&) { return false; }
  static bool parse_error(std::size_t, const std::string&, const std::exception&) { return false; }
};

// The position after the string, map or list that opens at `at`, or the end of the text.
std::size_t skip_value(std::string_view text, std::size_t at) {
  bool quoted = false;
  for (std::size_t depth = 0; at < text.size();) {
    const char c = text[at++];
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted) {
      at += c == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    }
    if (!quoted && depth == 0) return at;
  }
  return text.size();
}

// Also escapes what YAML 1.1 would take for a line break or refuse to read.
void write_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const auto before = text;
    const auto code = take_code_point(text);
    if (!code) {
      out += "\\ufffd";
    } else if (*code == '"' || *code == '\\') {
      out.append({'\\', before.front()});
    } else if (*code == '\n' || *code == '\t') {
      out += *code == '\n' ? "\\n" : "\\t";
    } else if (is_control(*code) || *code == 0x2028 || *code == 0x2029 || *code == 0xFEFF || *code == 0xFFFE ||
               *code == 0xFFFF) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(*code));
    } else {
      out += before.substr(0, before.size() - text.size());
    }
  }
  out += '"';
}

// `depth` is negative for output on one line.
void write(std::string& out, const Value& value, int depth) {
  if (!value.is_list() && !value.is_map()) {
    out += json_scalar(value);
    return;
  }
  const int inner = depth < 0 ? depth : depth + 1;
  const auto break_line = [&](int level) {
    if (level >= 0) out.append("\n").append(static_cast<std::size_t>(level) * 2, ' ');
  };
  out += value.is_list() ? '[' : '{';
  const char* separator = "";
  for (const auto& item : value.items()) {
    out += std::exchange(separator, ",");
    break_line(inner);
    write(out, item, inner);
  }
  for (const auto& [key, member] : value.members()) {
    out += std::exchange(separator, ",");
    break_line(inner);
    write_string(out, key);
    out += depth < 0 ? ":" : ": ";
    write(out, member, inner);
  }
  if (!value.empty()) break_line(depth);
  out += value.is_list() ? ']' : '}';
}

}  // namespace

std::optional<Value> parse_json(std::string_view text, const std::string& origin, std::size_t max_nodes) {
  JsonEvents events{TreeBuilder(origin, max_nodes)};
  const LineCountingIterator begin{text.data(), &events.line};
  const LineCountingIterator end{text.data() + text.size(), &events.line};
  if (!nlohmann::json::sax_parse(begin, end, &events, nlohmann::json::input_format_t::json, true, true)) {
    return std::nullopt;
  }
  return events.tree.take();
}

std::string prune_json(std::string_view text, const Strings& keys) {
  std::string kept;
  std::size_t done = 0;
  for (auto start = text.find('"'); start != std::string_view::npos;) {
    auto end = skip_value(text, start);
    const auto next = text.substr(end, 2);
    if ((next == ":{" || next == ":[") && contains(keys, text.substr(start + 1, end - start - 2))) {
      kept.append(text.substr(done, end - done)).append(":null");
      done = end = skip_value(text, end + 1);
    }
    start = text.find('"', end);
  }
  return kept.append(text.substr(done));
}

std::string json_scalar(const Value& value) {
  if (value.is_null()) return "null";
  if (value.type() == Value::Type::boolean) return value.is_true() ? "true" : "false";
  const auto& text = value.text();
  if (value.type() == Value::Type::number) {
    const bool octal = text.size() > 1 && text[0] == '0' && is_digit(text[1]);  // a file mode in YAML
    return octal ? std::to_string(std::stoll(text, nullptr, 8)) : text;
  }
  std::string out;
  write_string(out, text);
  return out;
}

std::string to_json(const Value& value) {
  std::string out;
  write(out, value, -1);
  return out;
}

std::string to_canonical_json(const Value& value) { return to_json(value); }

std::string to_pretty_json(const Value& value) {
  std::string out;
  write(out, value, 0);
  return out + '\n';
}

}  // namespace train
