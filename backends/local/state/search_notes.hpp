#pragma once

#include <memory>

#include "core/backend/search_notes.hpp"
#include "core/os/paths.hpp"

namespace train::local {

// Each search has a folder in `searches`, with a file for each note.
std::unique_ptr<SearchNotes> notes_in_folder(const Path& searches, const std::string& search_name);
Strings searches_in_folder(const Path& searches);

}  // namespace train::local
