#include "core/code/stored_archive.hpp"

#include <utility>

#include "core/base/digest.hpp"
#include "core/base/units.hpp"
#include "core/os/signals.hpp"

namespace train {

Archive archive_in(File file) {
  Hasher hasher(Hasher::Algorithm::sha256);
  const auto size = file.size();
  for (std::uint64_t offset = 0; offset < size; offset += kMiB) {
    throw_if_interrupted();
    hasher.add(file.read_at(offset, kMiB));
  }
  return {.file = std::make_shared<const File>(std::move(file)), .size = size, .digest = to_hex(hasher.finish())};
}

}  // namespace train
