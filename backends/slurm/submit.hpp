#pragma once

#include "backends/slurm/login_node.hpp"
#include "core/backend/context.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::slurm {

struct Submitted {
  // What job.json holds.
  Value job;
  std::string id;
};

// Whether submit_job sends nothing ahead of its one script.
bool fits_one_request(const Job& job, const Plan& plan);
// Fills a hidden folder, claims the job's name by renaming it, and calls sbatch. Nothing if the name is taken.
std::optional<Submitted> submit_job(LoginNode& node, const Job& job, const Plan& plan, Context& context);
// For a job whose submit was cut off between the last two of those steps.
void finish_submit(LoginNode& node, const Job& job, const Plan& plan);
// Asks Slurm whether it would accept the job.
void test_submit(LoginNode& node, const Plan& plan);

// Puts the code in --slurm-dir, unless it is there, and returns its path. Jobs have hard links to it.
std::string store_code(LoginNode& node, const Archive& archive);

}  // namespace train::slurm
