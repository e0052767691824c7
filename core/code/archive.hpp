#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/base/text.hpp"
#include "core/code/code_files.hpp"
#include "core/os/files.hpp"

namespace train {

// A .tar.gz in a temporary file. Equal names, contents and execute bits give equal bytes.
struct Archive {
  std::shared_ptr<const File> file;
  std::uint64_t size = 0;
  // SHA-256, in hex.
  std::string digest;
};

// Throws if a file changes meanwhile.
Archive pack(const CodeFiles& files);
// An uncompressed zip of small files, given as name and content.
std::string zip(const StringMap& files);

}  // namespace train
