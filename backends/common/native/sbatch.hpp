#pragma once

#include <optional>

#include "core/backend/native_file.hpp"

namespace train {

// Whether the file is a batch script of Slurm, by its name or by its #SBATCH lines.
bool is_sbatch_script(const std::string& name, const std::string& text);

// Slurm runs a script once, and its srun starts tasks on all nodes. Here each replica runs the script, and a stand-in
// for srun starts that replica's own tasks.
NativeJob read_sbatch_script(const NativeFile& file, const NativeRequest& request);

}  // namespace train
