#include "cli/commands/common/project_scan.hpp"

#include "core/document/document.hpp"
#include "core/document/yaml.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("a project's scripts and entry points are found, with their framework") {
  struct Row {
    StringMap files;
    std::string jobs;
  };
  const std::string main = "if __name__ == '__main__':\n    main()\n";
  const auto row = GENERATE_COPY(values<Row>({
      {{{"eval.py", main}, {"model.py", "import os, torch.nn"}, {"train.py", ""}},
       "{train: {script: train.py, framework: pytorch}, eval: {script: eval.py, framework: pytorch}}"},
      {{{"train.py", "import tensorflow\nfrom flax import nnx"}, {"requirements.txt", "torch"}},
       "{train: {script: train.py, framework: jax}}"},
      {{{"main.py", ""}, {"requirements.txt", "# no torch\nXGBoost>=2"}},
       "{main: {script: main.py, framework: xgboost}}"},
      {{{"setup.py", main}, {"tests/a.py", main}, {"data/train.py", ""}, {".gitignore", "data"}, {"util.py", ""}},
       "{}"},
      {{{"pyproject.toml", "[project.scripts]\n\"Fit-It\" = \"p.cli:main\"\n[project.urls]\nhome = \"https://a\""},
        {"src/p/__init__.py", ""},
        {"src/p/cli.py", "import torch\n" + main}},
       "{fit-it: {command: [Fit-It], framework: pytorch}}"},
      {{{"setup.py", "setup(entry_points={'console_scripts': ['a=p:a', 'b = p.q:b']}, url='https://a')"}},
       "{a: {command: [a]}, b: {command: [b]}}"},
      {{{"setup.cfg", "[options.entry_points]\nconsole_scripts =\n  a = p:a\n[metadata]\nurl = https://a"}},
       "{a: {command: [a]}}"},
      {{{"p/__init__.py", ""}, {"p/trainer.py", ""}, {"p/task.py", "'--job-dir'\n" + main}, {"p/__main__.py", ""}},
       "{p: {module-name: p, pass-job-dir: false}, task: {module-name: p.task}}"},
      {{{"train.sh", ""}, {"a/train.py", ""}, {"look.ipynb", "   \"import jax\\n\","}},
       "{train: {script: train.sh, framework: jax}, a-train: {script: a/train.py, framework: jax},"
       " look: {script: look.ipynb, framework: jax}}"},
  }));
  const Sandbox sandbox;
  for (const auto& [path, text] : row.files) sandbox.write(path, text);

  Value found = Map();
  for (const auto& job : find_jobs_in(".")) found.set(job.name, job.flags);
  CHECK(to_yaml(found) == to_yaml(parse_document(row.jobs, "expected")));
}

}  // namespace train::cli
