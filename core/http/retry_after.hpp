#pragma once

#include "core/base/units.hpp"
#include "core/http/message.hpp"

namespace train {

// The pause that a reply asks for, up to a minute. Zero if the header is absent, or holds a date.
Seconds retry_after(const Response& response);

}  // namespace train
