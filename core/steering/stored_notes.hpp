#pragma once

#include <memory>

#include "core/backend/search_notes.hpp"
#include "core/storage/stores.hpp"

namespace train {

// For a service that has no place for them: files under HOME/.train/searches/. `stores` must outlive the result.
std::unique_ptr<SearchNotes> notes_in_store(Stores& stores, const Uri& home, const std::string& search_name);

}  // namespace train
