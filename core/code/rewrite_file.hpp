#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/base/units.hpp"
#include "core/code/bundle.hpp"

namespace train {

constexpr std::uint64_t kMaxRewrittenBytes = 4 * kMiB;

using TextRewriter = std::function<std::string(std::string_view text)>;

// Passes the content of the bundle's file `name` through `rewrite`, unless it is binary or very large.
// The file on this machine stays as it is.
void rewrite_file(Bundle& bundle, const std::string& name, const TextRewriter& rewrite, Notices& notices);

}  // namespace train
