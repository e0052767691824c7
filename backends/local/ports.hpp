#pragma once

#include "core/launcher/launcher.hpp"

namespace train::local {

// Free loopback ports for each replica and for the rendezvous: in a row from `first_port`, or any if that is 0.
Addresses choose_addresses(const JobSpec& spec, int first_port);

}  // namespace train::local
