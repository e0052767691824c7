#include "core/document/json.hpp"

// A scanner of our own, because speed is its whole purpose. Most of a long listing is parts that nobody reads, and
// pruning those before parsing takes less time than nlohmann's parser needs just to check them.
namespace train {
namespace {

// The position after the string, map or list that opens at `start`, or the end of the text.
std::size_t end_of_value(std::string_view text, std::size_t start) {
  bool in_string = false;
  std::size_t depth = 0;
  for (auto position = start; position < text.size(); ++position) {
    const char c = text[position];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++position;  // skips the escaped character
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    }
    if (!in_string && depth == 0) return position + 1;
  }
  return text.size();
}

}  // namespace

std::string prune_json(std::string_view text, const Strings& keys) {
  std::string pruned;
  std::size_t copied_up_to = 0;
  auto string_start = text.find('"');
  while (string_start != std::string_view::npos) {
    const auto string_end = end_of_value(text, string_start);
    const auto following = text.substr(string_end, 2);
    const bool is_key_of_container = following == ":{" || following == ":[";

    auto resume_at = string_end;
    if (is_key_of_container && contains(keys, text.substr(string_start + 1, string_end - string_start - 2))) {
      pruned += text.substr(copied_up_to, string_end - copied_up_to);
      pruned += ":null";
      resume_at = end_of_value(text, string_end + 1);
      copied_up_to = resume_at;
    }
    string_start = text.find('"', resume_at);
  }
  pruned += text.substr(copied_up_to);
  return pruned;
}

}  // namespace train
