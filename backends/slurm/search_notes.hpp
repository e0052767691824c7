#pragma once

#include <memory>

#include "backends/slurm/login_node.hpp"
#include "core/backend/search_notes.hpp"

namespace train::slurm {

// Each search has a folder in --slurm-dir, with a file for each note. `node` must outlive the result.
std::unique_ptr<SearchNotes> notes_on_cluster(LoginNode& node, const std::string& search_name);
Strings searches_on_cluster(LoginNode& node);

}  // namespace train::slurm
