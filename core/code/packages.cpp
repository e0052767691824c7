#include "core/code/packages.hpp"

#include "core/base/error.hpp"
#include "core/os/paths.hpp"
#include "core/storage/uri.hpp"

namespace train {

std::string place_of_package(const std::string& location) {
  const auto uri = try_parse_uri(location);
  if (!uri && !location.starts_with("http")) {
    throw usage_error("cannot fetch " + location, "give a local file, a storage URI or an https URL").at("--packages");
  }
  return ".train/packages/" + base_name(uri ? uri->path : cut(location, "?").first);
}

bool is_fetched_package(const std::string& location) {
  const auto uri = try_parse_uri(location);
  return !uri || uri->kind != Uri::Kind::local;
}

}  // namespace train
