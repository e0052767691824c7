#include "core/os/random.hpp"

#include "core/base/digest.hpp"
#include "core/os/files.hpp"

namespace train {

std::string random_bytes(std::size_t count) { return File::open("/dev/urandom").read_up_to(count); }

std::string random_hex(std::size_t digits) { return to_hex(random_bytes(digits)).substr(0, digits); }

}  // namespace train
