#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <istream>
#include <map>
#include <utility>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/unicode.hpp"
#include "core/document/json.hpp"
#include "core/document/tree_builder.hpp"
#include "core/document/yaml.hpp"

namespace train {
namespace {

// A number is what JSON calls one, or an octal file mode such as 0644.
bool is_number(const std::string& text) {
  constexpr std::size_t kMaxLength = 20;  // of a 64-bit integer
  if (text.empty() || text.size() > kMaxLength) return false;
  if (text.find_first_not_of("0123456789-+.eE") != std::string::npos) return false;

  const bool is_octal = text[0] == '0' && text.find_first_not_of("01234567") == std::string::npos;
  return is_octal || parse_json(text).has_value();
}

Value unquoted_scalar(const std::string& text) {
  if (to_boolean(text).has_value()) return Value::scalar(Value::Type::boolean, text);
  if (is_number(text)) return Value::scalar(Value::Type::number, text);
  return text;
}

// yaml-cpp turns the escapes \N (U+0085) and \_ (U+00A0) into one byte, without the first of their two in UTF-8.
std::string repair_escapes(std::string_view text) {
  constexpr char kMissingByte = '\xC2';
  std::string repaired;
  while (!text.empty()) {
    const auto character = take_character(text);
    if (!character.code_point) repaired += kMissingByte;
    repaired += character.bytes;
  }
  return repaired;
}

int line_of(const YAML::Mark& mark) { return mark.line + 1; }

// Events rather than YAML::Node, which has no limit on aliases, accepts duplicate keys and ignores merge keys.
class YamlEvents : public YAML::EventHandler {
 public:
  explicit YamlEvents(TreeBuilder& tree) : tree_(tree) {}

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({}, mark, anchor); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // yaml-cpp refuses unknown anchors itself, so one that is missing here is still open.
    const auto found = anchored_values_.find(anchor);
    if (found == anchored_values_.end()) throw tree_.error(line_of(mark), "an alias refers to the node that holds it");
    tree_.add_copy(found->second, line_of(mark));
  }

  // The tag is "?" for an unquoted scalar, "!" for a quoted one, and "!name" for a tag of the user's own.
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (tag.starts_with('!') && tag != "!") {
      // The tag is not shown: it may be a password that starts with "!".
      throw tree_.error(line_of(mark), "unknown tag: YAML reads a value that starts with ! as one", "quote the value");
    }

    if (tag != "?") {
      add(repair_escapes(text), mark, anchor);
    } else if (text == "<<" && tree_.expects_key()) {
      tree_.expect_merge(line_of(mark));
    } else {
      add(unquoted_scalar(text), mark, anchor);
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
  void add(Value value, const YAML::Mark& mark, YAML::anchor_t anchor) {
    value.set_line(line_of(mark));
    const auto& added = tree_.add(std::move(value));
    remember(anchor, added);
  }

  void open(Value container, const YAML::Mark& mark, YAML::anchor_t anchor) {
    container.set_line(line_of(mark));
    tree_.open(std::move(container));
    open_anchors_.push_back(anchor);
  }

  void close() {
    const auto& closed = tree_.close();
    remember(open_anchors_.back(), closed);
    open_anchors_.pop_back();
  }

  void remember(YAML::anchor_t anchor, const Value& value) {
    if (anchor == YAML::NullAnchor) return;
    tree_.count_copy(value);
    anchored_values_[anchor] = value;
  }

  TreeBuilder& tree_;
  std::map<YAML::anchor_t, Value> anchored_values_;
  // One for each open list or map.
  std::vector<YAML::anchor_t> open_anchors_;
};

// yaml-cpp gathers all the tokens of a collection in brackets before it reports the first, at some hundred bytes
// each, so the tree's limits would come too late. This ends the input once too many have been read without an event.
class GuardedInput : public std::streambuf {
 public:
  GuardedInput(std::string_view text, const TreeBuilder& tree) : unread_(text), tree_(tree) {}

  // The message for the limit that ended the input, or "".
  [[nodiscard]] const std::string& exceeded_limit() const { return exceeded_limit_; }

 protected:
  int_type underflow() override {
    constexpr std::size_t kChunkSize = 4096;
    check_limits();
    if (unread_.empty() || !exceeded_limit_.empty()) return traits_type::eof();

    chunk_ = unread_.substr(0, kChunkSize);
    unread_.remove_prefix(chunk_.size());
    count_tokens();
    setg(chunk_.data(), chunk_.data(), chunk_.data() + chunk_.size());
    return traits_type::to_int_type(chunk_[0]);
  }

 private:
  void check_limits() {
    // Above the node limit, because commas and brackets in strings are counted too.
    constexpr std::size_t kMaxPendingTokens = kMaxDocumentNodes * 3 / 2;
    const bool tree_has_grown = tree_.node_count() != last_node_count_;
    if (tree_has_grown) {
      last_node_count_ = tree_.node_count();
      pending_tokens_ = 0;
      pending_depth_ = 0;
    }
    if (pending_tokens_ <= kMaxPendingTokens) return;

    const bool too_deep = pending_depth_ > static_cast<std::ptrdiff_t>(kMaxNesting);
    exceeded_limit_ = too_deep ? too_deep_message() : too_many_nodes_message(kMaxDocumentNodes);
  }

  void count_tokens() {
    for (const char c : chunk_) {
      if (c == '[' || c == '{') {
        ++pending_tokens_;
        ++pending_depth_;
      } else if (c == ']' || c == '}') {
        --pending_depth_;
      } else if (c == ',') {
        ++pending_tokens_;
      }
    }
  }

  std::string_view unread_;
  const TreeBuilder& tree_;
  std::string chunk_;
  std::size_t last_node_count_ = 0;
  // Commas and opening brackets, and unclosed brackets, since the tree last grew.
  std::size_t pending_tokens_ = 0;
  std::ptrdiff_t pending_depth_ = 0;
  std::string exceeded_limit_;
};

bool has_line_starting_with(const std::string& text, const std::string& start) {
  return text.starts_with(start) || contains(text, "\n" + start);
}

// The usual causes of a syntax error, which yaml-cpp's messages do not name.
std::string syntax_hint(const std::string& text) {
  if (has_line_starting_with(text, "```")) return "remove the ``` lines that were copied from a web page";
  if (contains(text, "\u00a0")) {
    return "the file has a no-break space, probably pasted from a web page; replace it with a plain space";
  }
  if (has_line_starting_with(text, "\t")) return "indent YAML with spaces, not tabs";
  return "";
}

// Some of yaml-cpp's messages end with a word of the file, which may be a password.
std::string without_file_text(const std::string& message) {
  const auto [problem, quoted] = cut(message, ": ");
  return character_count(quoted) > 1 ? problem : message;
}

// Empty documents, such as the one after a final "---", do not count.
List read_documents(std::istream& input, TreeBuilder& tree) {
  YamlEvents events(tree);
  YAML::Parser parser(input);
  List documents;
  while (parser.HandleNextDocument(events)) {
    auto next = tree.take();
    if (!next.is_null()) documents.push_back(std::move(next));
  }
  return documents;
}

}  // namespace

List parse_yaml_documents(const std::string& text, const std::string& origin) {
  TreeBuilder tree(origin, kMaxDocumentNodes);
  GuardedInput guard(text, tree);
  std::istream input(&guard);

  List documents;
  try {
    documents = read_documents(input, tree);
  } catch (const YAML::Exception& error) {
    // Input that the guard has cut short is not valid either, but then the limit is the cause to report.
    if (guard.exceeded_limit().empty()) {
      throw tree.error(line_of(error.mark), "not valid YAML or JSON: " + without_file_text(error.msg),
                       syntax_hint(text));
    }
  }
  if (!guard.exceeded_limit().empty()) throw usage_error(guard.exceeded_limit()).at(origin);
  return documents;
}

}  // namespace train
