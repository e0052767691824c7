#pragma once

#include <optional>

#include "core/launcher/launcher.hpp"

namespace train::local {

// Free loopback ports for each replica and for the rendezvous: consecutive ones from `first_port`, or else any.
Addresses choose_addresses(const JobSpec& spec, std::optional<int> first_port);

}  // namespace train::local
