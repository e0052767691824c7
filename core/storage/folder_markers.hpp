#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/storage/store.hpp"

// An object store has no folders, so tools create an empty object to stand for one. For the folder model, it is
//   model/          from the clouds' consoles, Cloud Storage FUSE and TensorFlow;
//   model_$folder$  from Hadoop and EMR;
//   model           from s3fs, which only the objects below it tell from an empty file. Azure marks it as hdi_isfolder.
namespace train {

constexpr const char* kHadoopFolderSuffix = "_$folder$";

// Replaces the markers in a listing with one entry for each folder. That of the listed folder itself is dropped.
// An object that holds data is never a marker.
std::vector<Entry> resolve_folder_markers(std::vector<Entry> objects);

// Every folder that holds one of `entries`, however far down: a and a/b for a/b/c.
std::set<std::string> folders_above(const std::vector<Entry>& entries);

}  // namespace train
