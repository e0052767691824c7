#include <cstdint>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/document/json.hpp"
#include "core/document/tree_builder.hpp"

namespace train {
namespace {

// nlohmann's parser reports no positions, so lines are counted as it reads.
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
    if (*position == '\n') ++*line;
    ++position;
    return *this;
  }
  bool operator==(const LineCountingIterator& other) const { return position == other.position; }
};

// nlohmann's SAX interface. A method returns whether to keep parsing.
// https://json.nlohmann.me/api/json_sax/
struct JsonEvents {
  TreeBuilder tree;
  int line = 1;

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
  static bool binary(nlohmann::ordered_json::binary_t&) { return false; }
  static bool parse_error(std::size_t, const std::string&, const std::exception&) { return false; }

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
};

}  // namespace

std::optional<Value> parse_json(std::string_view text, const std::string& origin, std::size_t max_nodes) {
  JsonEvents events{TreeBuilder(origin, max_nodes)};
  const LineCountingIterator begin{text.data(), &events.line};
  const LineCountingIterator end{text.data() + text.size(), &events.line};
  const bool is_json =
      nlohmann::ordered_json::sax_parse(begin, end, &events, nlohmann::ordered_json::input_format_t::json,
                                        /*strict=*/true, /*ignore_comments=*/true);
  if (!is_json) return std::nullopt;
  return events.tree.take();
}

}  // namespace train
