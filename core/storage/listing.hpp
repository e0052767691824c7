#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/storage/stores.hpp"

// What is at a location, as a user sees it: files and folders, without markers or unfinished files.
namespace train {

// A location as it was written. A final slash says that it is a folder.
struct Location {
  Uri uri;
  bool ends_in_slash = false;
};

Location parse_destination(const std::string& text);
// A local path that exists is taken as one, even if it looks like a mistyped URI.
Location parse_source(const std::string& text);

// Whether only a backend can open it.
bool is_in_cluster_volume(const std::string& location);

// False if the user may not find out.
bool is_existing_folder(Store& store, const Uri& uri);
// Nothing if `location` is a folder, or does not exist. Warns of a file that is a folder too.
std::optional<Entry> file_at(Stores& stores, const Location& location);
// Sorted by name. A recursive listing has only files. Throws if there is no such folder.
std::vector<Entry> list_folder_at(Stores& stores, const Uri& folder, bool recursive);

// A file, or what a folder holds.
std::vector<Entry> list_location(Stores& stores, const std::string& location, bool recursive);

}  // namespace train
