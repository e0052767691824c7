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

// Turns a parser's events into a Value, refusing duplicate keys and trees that exceed the limits.
// In a map, keys and values are added in turn.
class TreeBuilder {
 public:
  // `origin` names the input in errors.
  TreeBuilder(std::string origin, std::size_t max_nodes);

  // Starts a list or a map.
  void open(Value container);
  // Both return the finished node, which stays valid until the next event.
  const Value& close();
  const Value& add(Value value);
  // Adds a copy of an earlier node (a YAML alias), counting all of it against the limits.
  void add_copy(const Value& value, int line);
  // Counts a copy that is kept outside the tree against the limits.
  void count_copy(const Value& value);
  // Makes the next value a YAML merge (<<) into the open map.
  void expect_merge(int line);

  [[nodiscard]] bool expects_key() const;
  [[nodiscard]] std::size_t node_count() const { return node_count_; }
  // The finished document. The builder can then start another.
  Value take();
  [[nodiscard]] Error error(int line, const std::string& message, std::string hint = {}) const;

 private:
  struct OpenContainer {
    Value value;
    // The rest is for maps. A key that is waiting for its value:
    std::optional<Value> pending_key;
    bool pending_key_is_merge = false;
    List merges;
    std::map<std::string, int> line_of_key;
  };

  void count(const Value& value, std::size_t depth, int line);
  void count_copied_text(const Value& value, int line);
  void apply_merges(OpenContainer& map) const;
  const Value& attach(Value value);
  const Value& attach_key(OpenContainer& map, Value key) const;

  std::string origin_;
  std::size_t max_nodes_;
  std::size_t node_count_ = 0;
  std::size_t copied_bytes_ = 0;
  // Outermost first.
  std::vector<OpenContainer> open_;
  Value root_;
};

}  // namespace train
