#pragma once

#include <string>
#include <string_view>

namespace train {

// The public image nearest to one of AI Platform's runtime versions.
struct RuntimeImage {
  std::string image;
  // "2.7", "3.6", ...
  std::string python_version;
};

// Throws for a version that has no image. `python_version` may be empty.
RuntimeImage runtime_image(std::string_view version, std::string_view python_version, bool gpu);

}  // namespace train
