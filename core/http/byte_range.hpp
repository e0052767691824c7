#pragma once

#include <cstdint>
#include <string>

#include "core/http/message.hpp"

// Reading a part of a file: https://www.rfc-editor.org/rfc/rfc9110#name-range-requests
namespace train {

// The value of a Range header. `size` must not be 0.
std::string byte_range(std::uint64_t offset, std::size_t size);
// The bytes that such a request asked for. Throws if the file called `name` no longer has them.
std::string ranged_body(Response response, std::uint64_t offset, std::size_t size, const std::string& name);

}  // namespace train
