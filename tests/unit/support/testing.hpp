#pragma once

#include <string>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "unit/support/catch.hpp"
#include "unit/support/fakes.hpp"

namespace train {

// "message | hint" of the error that `action` throws, or "no error".
template <typename Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what() + (error.hint().empty() ? "" : " | " + error.hint());
  }
  return "no error";
}

}  // namespace train
