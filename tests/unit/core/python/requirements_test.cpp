#include "core/python/requirements.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("only a requirement with a relative path refers to a file on this machine") {
  const Sandbox sandbox;
  const Path top = absolute_path(".");
  const StringMap path_by_line{{"numpy>=1.2", ""},
                               {"./lib[gpu] ; python_version > '3'", "lib"},
                               {"-e ./lib", "lib"},
                               {"lib[gpu] @ file:./lib", "lib"},
                               {"lib @ file:lib", "lib"},
                               {"lib @ file:///opt/lib", ""},
                               {"lib@./lib", "lib"},
                               {"./wheels/a@2.whl", "wheels/a@2.whl"},
                               {"/opt/a@2/lib", ""},
                               {"lib @ git+ssh://git@host.test/team/lib.git@v1", ""},
                               {"git+ssh://git@host.test/team/lib.git", ""},
                               {"git+git@host.test:team/lib.git", ""},
                               {"git+https://${TOKEN}@host.test/team/lib.git", ""},
                               {"git+https://host.test/lib.git@feature/x#egg=lib", ""},
                               {"-e git+https://me@host.test/team/lib.git@main#egg=lib", ""},
                               {"https://me:word@host.test/lib-1.0.whl", ""}};
  for (const auto& [line, path] : path_by_line) {
    CAPTURE(line);
    CHECK(references_in_pip_lines({line}, top, Reach(top)).from_top ==
          (path.empty() ? Strings() : Strings{(top / path).string()}));
  }
}

}  // namespace train
