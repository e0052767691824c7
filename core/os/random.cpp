#include "core/os/random.hpp"

#include "core/base/digest.hpp"
#include "core/os/files.hpp"

namespace train {

std::string random_hex(std::size_t digits) {
  const auto bytes = File::open("/dev/urandom").read_up_to(digits);
  return to_hex(bytes).substr(0, digits);
}

}  // namespace train
