#include "backends/common/native/sizes.hpp"

#include <fmt/format.h>

#include "core/catalog/accelerators.hpp"

namespace train {

std::int64_t parse_binary_size(const std::string& text, const std::string& default_unit) {
  const auto unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = text.substr(0, unit_start);
  const auto unit = trim_trailing(trim_trailing(upper(trim(text.substr(unit_start))), 'B'), 'I');
  const bool has_valid_unit = unit.empty() || contains({"K", "M", "G", "T", "P"}, unit);
  if (number.empty() || !has_valid_unit) {
    throw usage_error(fmt::format("'{}' is not a size", text), "write it like 512M or 16G");
  }
  return parse_bytes(number + (unit.empty() ? default_unit : unit) + "i");
}

std::string known_gpu_type(const Field& field, const std::string& name, JobImport& import) {
  try {
    return parse_gpu_type(name);
  } catch (const Error&) {
    import.job.notices.ignored(
        fmt::format("{}: train does not know the GPU model {}, so any model will do; --gpu "
                    "chooses one",
                    field.location(), name));
    return {};
  }
}

}  // namespace train
