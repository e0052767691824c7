#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/document/value.hpp"

namespace train {

// Nothing if `text` is not JSON. Throws for duplicate keys, and for a tree that exceeds the limits.
std::optional<Value> parse_json(std::string_view text, const std::string& origin = "reply",
                                std::size_t max_nodes = 1'000'000);

// Replaces each map or list under one of `keys` with null, without parsing it. Only for JSON with no white space.
std::string prune_json(std::string_view text, const Strings& keys);

// On one line. Numbers keep their spelling, and characters that a terminal would obey are escaped.
std::string to_json(const Value& value);
// The same, indented and with a final newline.
std::string to_pretty_json(const Value& value);

// One line whose bytes never change between releases, for hashing: job digests depend on them.
std::string to_canonical_json(const Value& value);

// The size of `value` as JSON, but for escapes. It is much quicker to find than the text.
std::size_t least_json_size(const Value& value);

}  // namespace train
