#pragma once

#include "core/backend/context.hpp"
#include "core/backend/plan.hpp"

namespace train {

// Uploads what the plan needs, and fills in all its secrets.
void stage(Plan& plan, Context& context);

// For a dry run that shows secrets: fills in those that do not depend on an upload.
void fill_in_available_secrets(Plan& plan, Context& context);

}  // namespace train
