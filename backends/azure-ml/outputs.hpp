#pragma once

#include <string>

#include "core/document/value.hpp"

namespace train::azure_ml {

struct DatastoreFolder {
  // Empty if the folder is not known.
  std::string datastore;
  std::string path;
};

// For a job whose record names no job dir: the job dir that its command has, or if it was given none, the folder in
// which the service keeps its logs and what it writes to ./outputs.
DatastoreFolder output_folder_of(const Value& resource);

}  // namespace train::azure_ml
