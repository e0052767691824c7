#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/unicode.hpp"
#include "core/document/json.hpp"
#include "core/document/json_spelling.hpp"
#include "core/os/random.hpp"

namespace train {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kOneLine = -1;

// nlohmann holds any number but a 64-bit integer as a double, which turns the version 2.10 into 2.1 and rounds a long
// id. Such a number passes through it as a string between two tags, which are removed along with the quotes.
class NumberTags {
 public:
  std::string wrap(const std::string& spelling) {
    // Random, so that no string in the document can hold it.
    if (tag_.empty()) tag_ = random_hex(32);
    return tag_ + spelling + tag_;
  }

  [[nodiscard]] std::string unwrap(std::string json) const {
    if (tag_.empty()) return json;
    return replace_all(replace_all(json, '"' + tag_, ""), tag_ + '"', "");
  }

 private:
  std::string tag_;
};

Json to_nlohmann(const Value& value, NumberTags& tags) {
  switch (value.type()) {
    case Value::Type::null: return nullptr;
    case Value::Type::boolean: return value.is_true();
    case Value::Type::string: return value.text();
    case Value::Type::number: {
      const auto spelling = json_number(value);
      const auto integer = to_integer(spelling);
      if (integer) return *integer;
      return tags.wrap(spelling);
    }
    case Value::Type::list: {
      Json::array_t items;
      items.reserve(value.items().size());
      for (const auto& item : value.items()) items.push_back(to_nlohmann(item, tags));
      return items;
    }
    case Value::Type::map: {
      // object_t is a vector. Its own insert would compare each key with all those before it.
      Json::object_t members;
      members.reserve(value.members().size());
      for (const auto& [key, member] : value.members()) members.emplace_back(key, to_nlohmann(member, tags));
      return members;
    }
  }
  return nullptr;
}

// nlohmann escapes either the C0 controls alone or everything outside ASCII. This adds the rest of needs_escape.
std::string escape_remaining_controls(std::string_view json) {
  std::string result;
  result.reserve(json.size());
  while (!json.empty()) {
    const auto character = take_character(json);
    const bool is_layout = character.code_point == U'\n';
    if (character.code_point && !is_layout && needs_escape(*character.code_point)) {
      result += fmt::format("\\u{:04x}", static_cast<unsigned>(*character.code_point));
    } else {
      result += character.bytes;
    }
  }
  return result;
}

std::string dump_json(const Value& value, int indent) {
  NumberTags tags;
  const auto json = to_nlohmann(value, tags).dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  return tags.unwrap(escape_remaining_controls(json));
}

}  // namespace

std::string to_json(const Value& value) { return dump_json(value, kOneLine); }

std::string to_pretty_json(const Value& value) { return dump_json(value, 2) + '\n'; }

}  // namespace train
