#include "core/catalog/runtimes.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train {
namespace {

std::string python3_of(std::int64_t major, std::int64_t minor) {
  if (major == 1) return minor <= 12 ? "3.5" : "3.6";
  if (minor <= 5) return "3.6";
  return minor <= 13 ? "3.8" : "3.11";
}

}  // namespace

RuntimeImage runtime_image(std::string_view version, std::string_view python_version, bool gpu) {
  const auto parts = split(version, ".");
  const auto major = to_integer(parts[0]).value_or(0);
  const auto minor = parts.size() == 2 ? to_integer(parts[1]).value_or(-1) : -1;
  if (minor < 0 || (major != 1 && major != 2) || minor > (major == 1 ? 15 : 17)) {
    throw usage_error(fmt::format("unknown runtime version '{}'", version),
                      "use 1.0 to 1.15 or 2.0 to 2.17, give --image, or add it to the target's `images`");
  }
  // Up to 2.1 the plain tag held Python 2, and "-py3" Python 3.
  const bool has_python2 = major == 1 || minor <= 1;
  const bool python2 =
      has_python2 && (python_version.starts_with('2') || (python_version.empty() && major == 1 && minor <= 3));
  return {fmt::format("tensorflow/tensorflow:{}.{}.{}{}{}", major, minor, major == 1 && minor == 15 ? 5 : 0,
                      gpu ? "-gpu" : "", has_python2 && !python2 ? "-py3" : ""),
          python2 ? "2.7" : python3_of(major, minor)};
}

}  // namespace train
