#include "core/code/rewrite_file.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("rewriting changes a file's encoding only where it must, and skips binary files") {
  using namespace std::string_literals;
  const StringMap rows{{"\xEF\xBB\xBFx\r\n", "\xEF\xBB\xBFy\r\n"},
                       {"\xE9x", "\xE9y"},
                       {"\xFF\xFEx\0\r\0\n\0"s, "y\n"},
                       {"\xFF\xFEz\0"s, "as it is"},
                       {"\xFF\xFEx", "as it is"},
                       {"x\0"s, "as it is"}};
  const auto rewrite = [](std::string_view text) { return replace_all(text, "x", "y"); };
  const Sandbox sandbox;
  for (const auto& [bytes, sent_as] : rows) {
    Bundle bundle;
    bundle.files["f"] = {.path = sandbox.write("f", bytes), .size = bytes.size()};
    Notices notices;
    rewrite_file(bundle, "f", rewrite, notices);
    CHECK(bundle.files["f"].content.value_or("as it is") == sent_as);
  }
}

}  // namespace train
