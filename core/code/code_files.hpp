#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace train {

struct CodeFile {
  // On this machine; unused when `content` is set.
  std::string path;
  std::uint64_t size = 0;
  bool executable = false;
  std::optional<std::string> content;
};

// By path in the replica's working directory.
using CodeFiles = std::map<std::string, CodeFile>;

}  // namespace train
