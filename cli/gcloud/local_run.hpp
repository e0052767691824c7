#pragma once

#include "cli/targets/choice.hpp"

// `ai custom-jobs local-run` is a submit of one worker pool to the local backend, with --container and in the
// foreground. https://cloud.google.com/sdk/gcloud/reference/ai/custom-jobs/local-run
namespace train::cli {

// That command's --gpu takes no value, whereas ours is a count. Other command lines stay as they are.
Strings with_counted_gpu(Strings arguments);

// Returns that as a built-in target, and replaces gcloud's flags in `command_line` with the pool.
Destination local_run_destination(FlagValues& command_line, const FlagTable& table);

}  // namespace train::cli
