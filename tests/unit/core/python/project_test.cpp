#include "core/python/project.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a project says whether it is meant to be built") {
  using enum PythonProject::Build;
  struct Row {
    std::string pyproject;
    std::string other_file;
    std::optional<PythonProject::Build> build;
  };
  const std::string poetry = "[build-system]\nbuild-backend = 'poetry.core.masonry.api'\n[tool.poetry]\nname = 'A.b'\n";
  const std::vector<Row> rows{{"[tool.ruff]", "main.py", std::nullopt},
                              {"[tool.ruff]", "setup.py", declared},
                              {"[build-system]", "main.py", declared},
                              {"[project]\nname = 'a'", "main.py", unneeded},
                              {"[project]\nname = 'a'", "src/b/c.py", tentative},
                              {"[project]\nname = 'a'", "a/b.py", tentative},
                              {"[build-system]\n[tool.uv]\npackage = false", "main.py", unneeded},
                              {poetry, "a_b/__init__.py", declared},
                              {poetry, "main.py", unneeded},
                              {poetry + "package-mode = false", "a_b/__init__.py", impossible}};
  for (const auto& row : rows) {
    CAPTURE(row.pyproject, row.other_file);
    const Sandbox sandbox;
    sandbox.write("pyproject.toml", row.pyproject);
    sandbox.write(row.other_file, "");
    const auto project = read_python_project(".", Reach("."));
    CHECK((project ? std::optional(project->build) : std::nullopt) == row.build);
  }
}

}  // namespace train
