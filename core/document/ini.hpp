#pragma once

#include <string>

#include "core/base/text.hpp"
#include "core/os/paths.hpp"

namespace train {

// The `key = value` lines under [section], by lower-case key. Empty if the file or the section is not there.
// Lines that are indented under a key with no value are nested settings, and are left out.
StringMap read_ini_section(const Path& path, const std::string& section);

}  // namespace train
