#include "core/document/ini.hpp"

#include "core/document/document.hpp"
#include "core/os/paths.hpp"

namespace train {

StringMap read_ini_section(const std::string& path, const std::string& section) {
  StringMap values;
  if (!is_regular_file(path)) return values;
  bool inside = false;
  for (const auto& raw : split(read_text_file(path), "\n")) {
    const auto line = trim(raw);
    if (line.starts_with('[')) {
      inside = trim(line.substr(1, line.find(']') - 1)) == section;
    } else if (const auto parts = split_once(line, "=");
               parts && inside && !line.starts_with('#') && !line.starts_with(';')) {
      values.emplace(lower(trim(parts->first)), trim(parts->second));
    }
  }
  return values;
}

}  // namespace train
