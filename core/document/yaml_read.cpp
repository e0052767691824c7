#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <istream>
#include <utility>

#include "core/base/unicode.hpp"
#include "core/document/json.hpp"
#include "core/document/tree_builder.hpp"
#include "core/document/yaml.hpp"

namespace train {
namespace {

Value::Type plain_scalar_type(const std::string& text) {
  if (to_boolean(text)) return Value::Type::boolean;
  if (text.empty() || text.size() > 20 || text.find_first_not_of("0123456789-+.eE") != std::string::npos) {
    return Value::Type::string;
  }
  const bool octal = text[0] == '0' && text.find_first_not_of("01234567") == std::string::npos;
  return octal || parse_json(text) ? Value::Type::number : Value::Type::string;
}

// yaml-cpp writes the escapes \N and \_ as one Latin-1 byte.
std::string repair_escapes(std::string_view text) {
  std::string repaired;
  while (!text.empty()) {
    const auto before = text;
    if (!take_code_point(text)) repaired += '\xC2';
    repaired += before.substr(0, before.size() - text.size());
  }
  return repaired;
}

class YamlEvents : public YAML::EventHandler {
 public:
  explicit YamlEvents(TreeBuilder& tree) : tree_(tree) {}

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({}, mark, anchor); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto known = anchors_.find(anchor);
    if (known == anchors_.end()) throw tree_.error(mark.line + 1, "an alias refers to the node that holds it");
    tree_.repeat(known->second, mark.line + 1);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const bool plain = tag == "?";
    if (tag.size() > 1 && tag[0] == '!') throw tree_.error(mark.line + 1, "unknown tag " + tag, "quote the value");
    if (plain && text == "<<" && tree_.wants_key()) {
      tree_.expect_merge(mark.line + 1);
    } else {
      add(plain ? Value::scalar(plain_scalar_type(text), text) : Value(repair_escapes(text)), mark, anchor);
    }
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(List(), mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Map(), mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  void remember(YAML::anchor_t anchor, const Value& value) {
    if (anchor == YAML::NullAnchor) return;
    tree_.count_copy(value);
    anchors_[anchor] = value;
  }
  void add(Value value, const YAML::Mark& mark, YAML::anchor_t anchor) {
    value.set_line(mark.line + 1);
    remember(anchor, tree_.add(std::move(value)));
  }
  void open(Value container, const YAML::Mark& mark, YAML::anchor_t anchor) {
    container.set_line(mark.line + 1);
    tree_.open(std::move(container));
    open_anchors_.push_back(anchor);
  }
  void close() {
    remember(open_anchors_.back(), tree_.close());
    open_anchors_.pop_back();
  }

  TreeBuilder& tree_;
  std::map<YAML::anchor_t, Value> anchors_;
  std::vector<YAML::anchor_t> open_anchors_;
};

// yaml-cpp gathers all the tokens of a collection in brackets before it reports the first, at some hundred bytes
// each. Text that goes on for this long without an event is cut off, and the limit that it has passed is named.
class GuardedInput : public std::streambuf {
 public:
  GuardedInput(std::string_view text, const TreeBuilder& tree) : rest_(text), tree_(tree) {}

  [[nodiscard]] const std::string& refusal() const { return refusal_; }

 protected:
  int_type underflow() override {
    if (std::exchange(nodes_, tree_.nodes()) != tree_.nodes()) marks_ = depth_ = 0;
    if (marks_ > 3 * kMaxDocumentNodes / 2) {
      refusal_ = depth_ > static_cast<std::ptrdiff_t>(kMaxNesting) ? too_deep_message()
                                                                   : too_many_nodes_message(kMaxDocumentNodes);
    }
    if (rest_.empty() || !refusal_.empty()) return traits_type::eof();
    piece_ = rest_.substr(0, 4096);
    rest_.remove_prefix(piece_.size());
    for (const char c : piece_) {
      marks_ += c == ',' || c == '[' || c == '{' ? 1 : 0;
      depth_ += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
    }
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return traits_type::to_int_type(piece_[0]);
  }

 private:
  std::string_view rest_;
  const TreeBuilder& tree_;
  std::string piece_;
  std::size_t nodes_ = 0;
  std::size_t marks_ = 0;
  std::ptrdiff_t depth_ = 0;
  std::string refusal_;
};

std::string syntax_hint(const std::string& text) {
  if (contains("\n" + text, "\n```")) return "remove the ``` lines that came along from a web page";
  if (contains(text, "\u00a0"))
    return "the file has a no-break space, as text pasted from a web page may; type a plain one";
  return text.starts_with('\t') || contains(text, "\n\t") ? "indent YAML with spaces, not tabs" : "";
}

}  // namespace

Value parse_yaml(const std::string& text, const std::string& origin) {
  TreeBuilder tree(origin, kMaxDocumentNodes);
  YamlEvents events(tree);
  GuardedInput guard(text, tree);
  std::istream input(&guard);
  Value document;
  try {
    for (YAML::Parser parser(input); parser.HandleNextDocument(events);) {
      auto next = tree.take();
      if (next.is_null()) continue;
      if (!document.is_null()) throw tree.error(next.line(), "a second YAML document starts here", "keep one per file");
      document = std::move(next);
    }
  } catch (const YAML::Exception& error) {
    if (guard.refusal().empty())
      throw tree.error(error.mark.line + 1, "not valid YAML or JSON: " + error.msg, syntax_hint(text));
  }
  if (!guard.refusal().empty()) throw usage_error(guard.refusal()).at(origin);
  return document;
}

}  // namespace train
