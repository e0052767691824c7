#include "core/document/tree_builder.hpp"

#include <fmt/format.h>

namespace train {
namespace {

// Few aliases of one long string would pass the node limit and still fill the memory.
constexpr std::size_t kMaxTextBytes = std::size_t{64} << 20U;

}  // namespace

std::string too_deep_message() { return fmt::format("nesting is deeper than the limit of {} levels", kMaxNesting); }

std::string too_many_nodes_message(std::size_t limit) {
  return fmt::format("more than the limit of {} nodes, with aliases expanded", limit);
}

TreeBuilder::TreeBuilder(std::string origin, std::size_t max_nodes)
    : origin_(std::move(origin)), max_nodes_(max_nodes) {}

Error TreeBuilder::error(int line, const std::string& message, std::string hint) const {
  return usage_error(fmt::format("{}:{}: {}", origin_, line, message), std::move(hint));
}

void TreeBuilder::count(const Value& value, std::size_t depth, int line) {
  if (++nodes_ > max_nodes_) {
    throw error(line, too_many_nodes_message(max_nodes_));
  }
  text_bytes_ += value.text().size();
  if (text_bytes_ > kMaxTextBytes) throw error(line, "more than the limit of 64 MiB of text, with aliases expanded");
  if ((value.is_list() || value.is_map()) && depth >= kMaxNesting) {
    throw error(line, too_deep_message());
  }
  for (const auto& item : value.items()) count(item, depth + 1, line);
  for (const auto& [key, member] : value.members()) {
    text_bytes_ += key.size();
    count(member, depth + 1, line);
  }
}

bool TreeBuilder::wants_key() const { return !open_.empty() && open_.back().container.is_map() && !open_.back().key; }

void TreeBuilder::open(Value container) {
  count(container, open_.size(), container.line());
  open_.emplace_back().container = std::move(container);
}

const Value& TreeBuilder::close() {
  auto done = std::move(open_.back());
  open_.pop_back();
  for (const auto& merge : done.merges) {
    for (const auto& source : merge.is_list() ? merge.items() : List(1, merge)) {
      if (!source.is_map()) throw error(source.line(), "only maps can be merged with <<");
      for (const auto& member : source.members()) {
        if (done.key_lines.emplace(member.first, 0).second) done.container.edit_members().push_back(member);
      }
    }
  }
  return place(std::move(done.container));
}

const Value& TreeBuilder::add(Value value) {
  count(value, open_.size(), value.line());
  return place(std::move(value));
}

void TreeBuilder::repeat(const Value& value, int line) {
  count(value, open_.size(), line);
  place(value);
}

void TreeBuilder::expect_merge(int line) {
  open_.back().key.emplace("<<").set_line(line);
  open_.back().merging = true;
}

const Value& TreeBuilder::place(Value value) {
  if (open_.empty()) return root_ = std::move(value);
  auto& top = open_.back();
  if (top.container.is_list()) return top.container.edit_items().emplace_back(std::move(value));
  if (!top.key) {
    if (!value.is_scalar()) throw error(value.line(), "a key must be text", "quote it");
    if (const auto [first, fresh] = top.key_lines.emplace(value.text(), value.line()); !fresh) {
      throw error(value.line(), fmt::format("duplicate key '{}', first on line {}", value.text(), first->second),
                  "keep one of the two");
    }
    return top.key.emplace(std::move(value));
  }
  const auto key = std::move(*top.key);
  top.key.reset();
  value.set_line(key.line());
  if (std::exchange(top.merging, false)) return top.merges.emplace_back(std::move(value));
  return top.container.edit_members().emplace_back(key.text(), std::move(value)).second;
}

}  // namespace train
