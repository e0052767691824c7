#pragma once

#ifdef TRAIN_CATCH2_V3
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <string>

#include "core/base/error.hpp"
#include "core/base/reporter.hpp"
#include "core/base/text.hpp"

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

struct Recorder : Reporter {
  void debug(std::string_view) override {}
  void note(std::string_view message) override { lines.emplace_back(message); }
  void warn(std::string_view message) override { lines.emplace_back(message); }
  Strings lines;
};

}  // namespace train
