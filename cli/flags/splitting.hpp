#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "core/base/text.hpp"

// The small grammars inside flags' values.
namespace train::cli {

using StringPair = std::pair<std::string, std::string>;

// Splits on commas, or on X after a leading ^X^, as in https://cloud.google.com/sdk/gcloud/reference/topic/escaping.
Strings split_list(std::string_view text);

// KEY=VALUE. Without the "=", throws an error that has `hint`.
StringPair split_assignment(const std::string& item, const std::string& hint = {});

// FROM=TO, where either side may hold a "=" of its own. Throws if it cannot tell which one separates them.
StringPair split_mapping(const std::string& text);

// FILE[=URI], where either side may hold a "=" of its own. The second part is empty without a URI.
StringPair split_file(const std::string& text);

}  // namespace train::cli
