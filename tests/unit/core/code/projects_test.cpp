#include "core/code/projects.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

Bundle bundle_with(const Code& code) {
  JobSpec spec;
  spec.code = code;
  Notices notices;
  return collect_code(spec, notices);
}

}  // namespace

TEST_CASE("a package's project sends what its build files name, and no other data") {
  struct Row {
    std::string build_file;
    std::string text;
    // Of `others`, separated by spaces.
    std::string sent;
  };
  const Strings others{"CMakeLists.txt", "bin/learn",  "data/big.csv", "data/number", "deps/list.txt",
                       "include/a.h",    "native/a.c", "ns/part/a.py", "stamp.dat",   "tools/gen.py"};
  const std::vector<Row> rows{
      {"setup.py", "setup(name='data', keywords=['data'], package_data={'p': ['data/*']})  # 'bin'", ""},
      {"setup.py", "setup(packages=find_packages(exclude=('data', 'ns')), extras_require={'bin': ['x']})", ""},
      {"setup.py", "print('d' + x, f'{x}')", ""},
      {"setup.py", "setup(scripts=[\"bin/learn\"])", "bin/learn"},
      {"setup.py", "setup(scripts=glob('bin/*'))", "bin/learn"},
      {"setup.py", "open(os.path.join(here, 'data', 'number'))", "data/number"},
      {"setup.py", "(HERE / 'data' / 'number').read_text()", "data/number"},
      {"setup.py", "open(here + '/data/number')", "data/number"},
      {"setup.py", "open(f'{name}.dat')", "stamp.dat"},
      {"setup.py", "setup(extras_require={'all': read('deps/list.txt')})", "deps/list.txt stamp.dat"},
      {"setup.py", "Extension('p.a', ['native/a.c'])", "include/a.h native/a.c"},
      {"setup.py", "setup(packages=['ns.part'])", "ns/part/a.py"},
      {"setup.py", "setup(packages=find_namespace_packages())", "ns/part/a.py tools/gen.py"},
      {"setup.py", "os.system('python tools/gen.py')", "data/number tools/gen.py"},
      {"setup.py", "from tools.gen import x", "data/number tools/gen.py"},
      {"setup.py", "open('../stamp.dat'); open('/etc/passwd')", ""},
      {"setup.py", "run(['cmake', '.'])", join(others, " ")},
      {"setup.cfg", "[metadata]\nkeywords = bin\nversion = file: data/number\n[build_sphinx]\nx = ns", "data/number"},
      {"MANIFEST.in", "graft data\nglobal-exclude *.csv\nprune bin\ninclude *.dat", "data/number stamp.dat"},
      {"pyproject.toml", "[project]\nreadme = 'data/number'\n[tool.ruff]\nsrc = ['bin']", "data/number"},
      {"pyproject.toml", "[tool.hatch.build]\nexclude = ['data']\nforce-include = {bin = 'p/bin'}", "bin/learn"},
      {"pyproject.toml", "[build-system]\nbuild-backend = 'maturin'", join(others, " ")},
  };

  for (const auto& row : rows) {
    CAPTURE(row.text);
    const Sandbox sandbox;
    for (const auto& name : others) sandbox.write("project/" + name, "");
    sandbox.write("project/deps/list.txt", "-r ../stamp.dat");
    sandbox.write("project/tools/gen.py", "open('data/number')");
    sandbox.write("project/p/__init__.py", "");
    sandbox.write("project/setup.py", "");
    sandbox.write("project/" + row.build_file, row.text);

    const auto bundle = bundle_with({.package_path = "project/p"});
    auto sent = others;
    std::erase_if(sent, [&](const std::string& name) { return !bundle.files.contains(name); });
    CHECK(join(sent, " ") == row.sent);
  }
}

TEST_CASE("only a build file itself can ask for a file that git ignores") {
  const Sandbox sandbox;
  for (const char* name : {"p/__init__.py", "stamp", "key.json"}) sandbox.write(name, "");
  sandbox.write(".gitignore", "stamp\nkey.json");
  for (const char* name : {"config.py", "config.json", "p/config.txt"}) sandbox.write(name, "open('key.json')");
  sandbox.write("MANIFEST.in", "include p/config.txt");
  sandbox.write("setup.py", "import config\nopen('config.json'), open('stamp')");

  for (const auto& code : {Code{.package_path = "p"}, Code{.source = ".", .installs_source = true}}) {
    CHECK(bundle_with(code).files.contains("stamp"));
    CHECK_FALSE(bundle_with(code).files.contains("key.json"));
  }
}

TEST_CASE("a package in src is sent with its project, and one in any other folder is not") {
  const Sandbox sandbox;
  for (const char* name : {"setup.py", "src/p/__init__.py", "src/q.py", "examples/p/__init__.py"})
    sandbox.write(name, "");

  const auto in_src = bundle_with({.package_path = "src/p"});
  for (const char* name : {"p/__init__.py", "setup.py", "src/p/__init__.py", "src/q.py"})
    CHECK(in_src.files.contains(name));
  CHECK(in_src.project.folder == ".");
  CHECK(bundle_with({.package_path = "examples/p"}).files.size() == 1);
}

TEST_CASE("the project and requirements nearest to the start folder are installed") {
  const Sandbox sandbox;
  for (const char* name : {"setup.py", "requirements.txt", "a/setup.py", "a/b/requirements.txt"})
    sandbox.write(name, "");
  make_folders("a/b/c");

  const auto bundle = bundle_with({.source = ".", .installs_source = true, .start_folder = "a/b/c"});
  CHECK(bundle.project.folder == "./a");
  CHECK(bundle.dependencies.requirements_files == Strings{"a/b/requirements.txt"});
  CHECK(bundle_with({.source = "."}).project.folder.empty());
}

TEST_CASE("requirements that cannot be sent whole are refused") {
  struct Row {
    std::string name, text, message;
  };
  const std::vector<Row> rows{
      {"r.txt", "-r missing.txt", "missing.txt, which does not exist"},
      {"r.txt", "-r ../outside.txt", "outside.txt, which is outside the project"},
      {"r.txt", "-r link.txt", "link.txt, which is outside the project"},
      {"r.txt", "-c .env", ".env, which is left out of the job's code"},
      {"r.txt", "-e .", "which is not part of the job's code"},
      {"poetry.lock", "", "cannot install from a poetry.lock"},
      {"uv.lock", "", "requires the pyproject.toml"},
      {"pyproject.toml", "[project]\ndynamic = ['dependencies']", "does not list the project's dependencies"},
      {"pyproject.toml", "[project]\nname = ", "pyproject.toml:2: not valid TOML"},
      {"config.yaml", "rate: 1", "is not a conda environment file"}};
  for (const auto& row : rows) {
    const Sandbox sandbox;
    for (const char* name : {"outside.txt", "repo/.git/HEAD", "repo/.env"}) sandbox.write(name, "");
    std::filesystem::current_path("repo");
    std::filesystem::create_symlink("../outside.txt", "link.txt");
    sandbox.write("repo/" + row.name, row.text);

    const auto message = refusal([&] { bundle_with({.requirements = row.name}); });
    CAPTURE(message);
    CHECK(contains(message, row.message));
  }
}

}  // namespace train
