#include "backends/common/image.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"

namespace train {

const std::string& require_image(const JobSpec& spec, RoleKind role, std::string_view what) {
  const auto& image = image_of(spec, role);
  if (!image.empty()) return image;
  throw usage_error(fmt::format("{} needs an image", what),
                    "give --image, or --runtime-version for one with TensorFlow");
}

}  // namespace train
