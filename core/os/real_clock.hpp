#pragma once

#include "core/base/clock.hpp"

namespace train {

// This machine's clock. Only the start of a process asks for it; all other code is handed a Clock.
Clock& real_clock();

}  // namespace train
