#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/text.hpp"

// Finding paths in arguments, shell text and config files, and replacing their prefixes.
namespace train {

// The characters that can stand around a path, but not in one.
constexpr std::string_view kPathDelimiters = " \t\r\n,;'\"`()[]{}<>|&";

// Whether a path or URI can start at `text[at]`, judging by what comes before it.
bool can_start_path(std::string_view text, std::size_t at);
// Whether `text` starts with the whole of `path`: /data/x starts with /data, and /database does not.
bool starts_with_path(std::string_view text, std::string_view path);

// Cuts `text` into pieces, and calls `visit` with each in turn. For a piece that is a key of `paths`, `replacement`
// points to its value; it is null for the text in between. Only absolute paths are found, and the longest one wins.
void split_at_paths(std::string_view text, const StringMap& paths,
                    const std::function<void(std::string_view piece, const std::string* replacement)>& visit);

// Vertex AI mounts each bucket at /gcs/BUCKET. These convert between the two spellings of a location, and give nothing
// for text that does not start with the other one. Both spellings have the same length.
std::optional<std::string> bucket_path_as_uri(std::string_view text);
std::optional<std::string> bucket_uri_as_path(std::string_view text);

// One --map FROM=TO.
using MapRule = StringMap::value_type;

// The rule with the longest FROM that `text` starts with, or null.
const MapRule* find_map_rule(const StringMap& map, std::string_view text);
// `location` with that rule's TO in place of its FROM. Unchanged if no rule applies.
std::string apply_map(const StringMap& map, const std::string& location);

}  // namespace train
