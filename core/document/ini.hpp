#pragma once

#include "core/base/text.hpp"

namespace train {

// The `key = value` lines under [section], by lower-case key. Empty if the file or the section is not there.
StringMap read_ini_section(const std::string& path, const std::string& section);

}  // namespace train
