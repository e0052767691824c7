#pragma once

#include "cli/commands/common/invocation.hpp"
#include "core/backend/backend.hpp"

namespace train::cli {

// The job that a call describes: its target, under its config, under its flags. It is not checked, and may lack a name.
// `backend` may be null.
JobSpec build_spec(const Call& call, const Backend* backend, Notices& notices);

// OrderedGate `ai-platform local train` into a submit that runs in place and in the foreground.
void adapt_local_train(Call& call);

}  // namespace train::cli
