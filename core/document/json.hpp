#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/document/value.hpp"

namespace train {

// Nothing if `text` is not JSON. Throws for duplicate keys and trees past the limits.
std::optional<Value> parse_json(std::string_view text, const std::string& origin = "reply",
                                std::size_t max_nodes = 1'000'000);

// Puts null in the place of each map or list under one of `keys`, many times faster than it could be parsed.
std::string prune_json(std::string_view text, const Strings& keys);

std::string to_json(const Value& value);
// One line whose bytes never change between releases, for hashing: job digests depend on them.
std::string to_canonical_json(const Value& value);
// Indented, with a final newline.
std::string to_pretty_json(const Value& value);

// A scalar as JSON spells it. YAML reads the result as the same value.
std::string json_scalar(const Value& value);

}  // namespace train
