#include "core/document/xml.hpp"

#include <pugixml.hpp>

#include <algorithm>

#include "core/document/tree_builder.hpp"

namespace train {
namespace {

Value element_to_value(const pugi::xml_node& element, std::size_t depth) {
  Map children;
  for (const auto& child : element.children()) {
    if (child.type() == pugi::node_element && depth < kMaxNesting) {
      children.emplace_back(child.name(), element_to_value(child, depth + 1));
    }
  }
  if (!children.empty()) return children;
  return element.child_value();
}

}  // namespace

Value parse_xml(std::string_view text) {
  // A node takes many times the memory of its tag.
  constexpr std::ptrdiff_t kMaxTags = 800'000;
  if (std::ranges::count(text, '<') > kMaxTags) return {};

  // Text is kept exactly, since an object's name may be all spaces or hold a carriage return.
  const auto options = (pugi::parse_default | pugi::parse_ws_pcdata_single) & ~pugi::parse_eol;
  pugi::xml_document document;
  const auto parsed = document.load_buffer(text.data(), text.size(), options);
  if (!parsed) return {};
  return element_to_value(document.document_element(), 0);
}

std::vector<const Value*> children_named(const Value& element, std::string_view name) {
  std::vector<const Value*> found;
  for (const auto& [key, child] : element.members()) {
    if (key == name) found.push_back(&child);
  }
  return found;
}

}  // namespace train
