#pragma once

#include <memory>

#include "backends/slurm/login_node.hpp"
#include "core/storage/store.hpp"

namespace train::slurm {

// The files that the login node sees, by their paths from `root`. `node` must outlive the result.
std::unique_ptr<Store> make_cluster_store(LoginNode& node, std::string root);

}  // namespace train::slurm
