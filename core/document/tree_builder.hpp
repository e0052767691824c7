#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/document/value.hpp"

namespace train {

constexpr std::size_t kMaxNesting = 64;
constexpr std::size_t kMaxDocumentNodes = 100'000;

std::string too_deep_message();
std::string too_many_nodes_message(std::size_t limit);

// OrderedGate a parser's events into a Value, refusing duplicate keys and trees past the limits.
class TreeBuilder {
 public:
  // `origin` names the input in errors.
  TreeBuilder(std::string origin, std::size_t max_nodes);

  void open(Value container);
  // Both return the finished node, which stays valid until the next event.
  const Value& close();
  const Value& add(Value value);
  // Adds a copy of an earlier node, counting all of it against the limits.
  void repeat(const Value& value, int line);
  // Counts a copy that is kept beside the tree.
  void count_copy(const Value& value) { count(value, 0, value.line()); }
  // Makes the next value a YAML merge (<<) into the open map.
  void expect_merge(int line);
  [[nodiscard]] bool wants_key() const;
  [[nodiscard]] std::size_t nodes() const { return nodes_; }
  Value take() { return std::move(root_); }
  [[nodiscard]] Error error(int line, const std::string& message, std::string hint = {}) const;

 private:
  struct Open {
    Value container;
    std::optional<Value> key;
    bool merging = false;
    List merges;
    std::map<std::string, int> key_lines;
  };

  void count(const Value& value, std::size_t depth, int line);
  const Value& place(Value value);

  std::string origin_;
  std::size_t max_nodes_;
  std::size_t nodes_ = 0;
  std::size_t text_bytes_ = 0;
  std::vector<Open> open_;
  Value root_;
};

}  // namespace train
