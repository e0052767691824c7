#include "core/backend/native_file.hpp"

#include <algorithm>

#include "core/backend/backend.hpp"

namespace train {

std::optional<Field> NativeFile::find_job(bool (*is_job)(const Value&)) const {
  if (std::ranges::none_of(documents, is_job)) return std::nullopt;
  if (documents.size() == 1) return field(documents.front());
  throw field(documents[1])
      .error("a second document starts here, and train runs one job", "give each job a file of its own");
}

bool NativeRequest::goes_to(std::string_view backend) const { return destination && destination->name == backend; }

}  // namespace train
