#pragma once

// The launcher is the shell script that prepares each replica and starts its program; launcher.sh is its outline.
// This header gives a backend all that it needs to start a replica, with the launcher or without.

#include "core/code/bundle.hpp"
#include "core/launcher/addresses.hpp"
#include "core/launcher/frameworks.hpp"
#include "core/launcher/metrics.hpp"
#include "core/launcher/options.hpp"
#include "core/launcher/program.hpp"
#include "core/launcher/script.hpp"
#include "core/launcher/variables.hpp"
#include "core/spec/job_spec.hpp"
