#include "core/document/tree_builder.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/key_like.hpp"
#include "core/base/units.hpp"

namespace train {
namespace {

// A few aliases of one long string would stay under the node limit and still fill the memory.
constexpr std::size_t kMaxCopiedBytes = 16 * kMiB;

std::size_t text_size_of(const Value& value) {
  auto size = value.text().size();
  for (const auto& item : value.items()) size += text_size_of(item);
  for (const auto& [key, member] : value.members()) size += key.size() + text_size_of(member);
  return size;
}

}  // namespace

std::string too_deep_message() { return fmt::format("nesting is deeper than the limit of {} levels", kMaxNesting); }

std::string too_many_nodes_message(std::size_t limit) {
  return fmt::format("more than the limit of {} nodes, with aliases expanded", limit);
}

TreeBuilder::TreeBuilder(std::string origin, std::size_t max_nodes)
    : origin_(std::move(origin)), max_nodes_(max_nodes) {}

void TreeBuilder::open(Value container) {
  count(container, open_.size(), container.line());
  open_.push_back({.value = std::move(container)});
}

const Value& TreeBuilder::close() {
  auto container = std::move(open_.back());
  open_.pop_back();
  apply_merges(container);
  return attach(std::move(container.value));
}

const Value& TreeBuilder::add(Value value) {
  count(value, open_.size(), value.line());
  return attach(std::move(value));
}

void TreeBuilder::add_copy(const Value& value, int line) {
  count(value, open_.size(), line);
  count_copied_text(value, line);
  attach(value);
}

void TreeBuilder::count_copy(const Value& value) {
  count(value, 0, value.line());
  count_copied_text(value, value.line());
}

void TreeBuilder::expect_merge(int line) {
  Value key("<<");
  key.set_line(line);
  open_.back().pending_key = std::move(key);
  open_.back().pending_key_is_merge = true;
}

bool TreeBuilder::expects_key() const {
  return !open_.empty() && open_.back().value.is_map() && !open_.back().pending_key;
}

Value TreeBuilder::take() { return std::exchange(root_, {}); }

Error TreeBuilder::error(int line, const std::string& message, std::string hint) const {
  return usage_error(fmt::format("{}:{}: {}", origin_, line, message), std::move(hint));
}

void TreeBuilder::count(const Value& value, std::size_t depth, int line) {
  ++node_count_;
  if (node_count_ > max_nodes_) throw error(line, too_many_nodes_message(max_nodes_));
  if ((value.is_list() || value.is_map()) && depth >= kMaxNesting) throw error(line, too_deep_message());

  for (const auto& item : value.items()) count(item, depth + 1, line);
  for (const auto& [key, member] : value.members()) count(member, depth + 1, line);
}

void TreeBuilder::count_copied_text(const Value& value, int line) {
  copied_bytes_ += text_size_of(value);
  if (copied_bytes_ > kMaxCopiedBytes)
    throw error(line, "anchors and aliases hold more than the limit of 16 MiB of text");
}

// The map's own keys win, and then those of earlier merges. https://yaml.org/type/merge.html
void TreeBuilder::apply_merges(OpenContainer& map) const {
  for (const auto& merge : map.merges) {
    const auto sources = merge.is_list() ? merge.items() : List(1, merge);
    for (const auto& source : sources) {
      if (!source.is_map()) throw error(source.line(), "only maps can be merged with <<");
      for (const auto& [key, member] : source.members()) {
        if (map.line_of_key.contains(key)) continue;
        map.line_of_key[key] = member.line();
        map.value.edit_members().emplace_back(key, member);
      }
    }
  }
}

// Puts a finished node where it belongs: it is the root, an item, a key, a merge or the value of the pending key.
const Value& TreeBuilder::attach(Value value) {
  if (open_.empty()) {
    root_ = std::move(value);
    return root_;
  }

  auto& parent = open_.back();
  if (parent.value.is_list()) {
    parent.value.push(std::move(value));
    return parent.value.items().back();
  }
  if (!parent.pending_key) return attach_key(parent, std::move(value));

  const auto key = std::move(*parent.pending_key);
  parent.pending_key.reset();
  // An error about a member should point at its key, even if the value starts on the next line.
  value.set_line(key.line());
  if (parent.pending_key_is_merge) {
    parent.pending_key_is_merge = false;
    parent.merges.push_back(std::move(value));
    return parent.merges.back();
  }
  parent.value.edit_members().emplace_back(key.text(), std::move(value));
  return parent.value.members().back().second;
}

const Value& TreeBuilder::attach_key(OpenContainer& map, Value key) const {
  if (!key.is_scalar()) throw error(key.line(), "a key must be text", "quote it");

  const auto [first, is_new] = map.line_of_key.emplace(key.text(), key.line());
  if (!is_new) {
    const auto quoted = may_be_key(key.text()) ? "" : fmt::format(" '{}'", key.text());
    throw error(key.line(), fmt::format("duplicate key{}, first on line {}", quoted, first->second),
                "keep one of the two");
  }
  map.pending_key = std::move(key);
  return *map.pending_key;
}

}  // namespace train
