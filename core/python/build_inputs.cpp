#include "core/python/build_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/units.hpp"
#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "core/os/files.hpp"
#include "core/python/source_scan.hpp"

namespace train {
namespace {

// Settings whose text is no path in the project, although it may read like one: a keyword "data", an extra "docs".
// In setup.py and setup.cfg they have underscores.
bool never_names_inputs(const std::string& key) {
  static const Strings kKeys{"authors",       "classifiers",
                             "dependencies",  "description",
                             "entry-points",  "envs",
                             "extras",        "extras-require",
                             "group",         "install-requires",
                             "keywords",      "maintainers",
                             "name",          "optional-dependencies",
                             "package-data",  "project-urls",
                             "requires",      "test-suite",
                             "tests-require", "urls"};
  const auto name = replace_all(key, "_", "-");
  return contains(kKeys, name) || contains(name, "exclude") || contains(name, "ignore");
}

bool names_package_folder(const std::string& key) {
  static const Strings kKeys{"package-dir", "where", "from", "module-root", "python-source", "sources"};
  return contains(kKeys, replace_all(key, "_", "-"));
}

bool has_extension_in(const std::string& path, const Strings& extensions) {
  return contains(extensions, Path(path).extension().string());
}

bool has_wildcard(std::string_view text) { return text.find_first_of("*?[") != std::string_view::npos; }

Strings words_in(std::string text) {
  for (const char* separator : {"\n", "\t", ",", "=", "\"", "'"}) text = replace_all(text, separator, " ");
  auto words = split(text, " ");
  std::erase(words, "");
  return words;
}

// https://setuptools.pypa.io/en/latest/userguide/miscellaneous.html#using-manifest-in
Strings patterns_of_manifest_line(const std::string& line) {
  auto words = split(trim(replace_all(cut(line, "#").first, "\t", " ")), " ");
  std::erase(words, "");
  if (words.size() < 2) return {};
  const auto& command = words[0];
  const bool is_recursive = command.starts_with("recursive-");

  std::string prefix = command.ends_with("exclude") || command == "prune" ? "!/" : "/";
  if (command.starts_with("global-")) prefix += "**/";
  if (is_recursive) prefix += normal_path(words[1]) + "/**/";
  const char* suffix = command == "graft" || command == "prune" ? "/**" : "";

  Strings patterns;
  for (std::size_t index = is_recursive ? 2 : 1; index < words.size(); ++index)
    patterns.push_back(replace_all(prefix + normal_path(words[index]) + suffix, "/./", "/"));
  return patterns;
}

class BuildFileReader {
 public:
  explicit BuildFileReader(const PythonProject& project) : project_(project), folder_(project.folder) {}

  BuildInputs read() {
    // First, so that what it excludes is still sent if the build names it elsewhere.
    read_manifest();
    read_pyproject();
    read_setup_config();
    // Hatch and PDM run their hooks without being told to.
    for (const char* script : {"setup.py", "hatch_build.py", "pdm_build.py"}) read_script(script);

    if (has_src_layout(folder_) && (!is_file(folder_ / "setup.py") || !names_packages_)) add_package_folder("src");
    if (runs_another_build_tool()) inputs_.patterns.emplace_back("/**");
    return inputs_;
  }

 private:
  // Empty for a file that is absent, too large to be a build file, already read, or a link out of the project.
  std::string read_once(const std::string& path) {
    const auto file = folder_ / path;
    if (!project_.reach.has_file(file)) return "";
    if (!read_files_.insert(path).second || File::open(file).size() > kMiB) return "";
    return with_unix_line_ends(convert_to_utf8(read_file(file)).text);
  }

  void read_manifest() {
    for (const auto& line : split(replace_all(read_once("MANIFEST.in"), "\\\n", " "), "\n")) {
      for (const auto& pattern : patterns_of_manifest_line(line)) {
        const bool names_one_file = pattern.starts_with('/') && !has_wildcard(pattern);
        if (names_one_file && is_file(folder_ / pattern.substr(1))) add_named_file(pattern.substr(1));
        inputs_.patterns.push_back(pattern);
      }
    }
  }

  void read_pyproject() {
    const auto& pyproject = project_.pyproject;
    for (const char* key : {"readme", "license", "license-files"}) read_setting(key, pyproject["project"][key]);
    read_setting("backend-path", pyproject["build-system"]["backend-path"]);

    const auto& tools = pyproject["tool"];
    for (const char* tool : {"setuptools", "hatch", "poetry", "flit", "pdm"}) read_setting(tool, tools[tool]);
    read_setting("build-backend", tools["uv"]["build-backend"]);

    const auto& search = tools["setuptools"]["packages"]["find"];
    const bool searches_everywhere = search.is_map() && !search.has("where") && !search.has("include");
    if (searches_everywhere && search["namespaces"].text() != "false") add_every_module();
    if (!tools["poetry"].has("packages") && contains(backend(), "poetry")) add_dotted_name(project_.name);
  }

  void read_setting(const std::string& key, const Value& value) {
    if (never_names_inputs(key)) return;
    for (const auto& item : value.items()) read_setting(key, item);
    for (const auto& [name, member] : value.members()) {
      // These tables map one path to another.
      const bool maps_paths = names_package_folder(key) || key == "force-include" || key == "shared-data";
      if (maps_paths) add_path(name);
      read_setting(maps_paths ? key : name, member);
    }
    if (value.type() == Value::Type::string) add_value(key, value.text());
  }

  // https://setuptools.pypa.io/en/latest/userguide/declarative_config.html
  // Only the words are wanted, so a value's continuation lines need no more than its key.
  void read_setup_config() {
    std::string section;
    std::string key;
    for (auto line : split(read_once("setup.cfg"), "\n")) {
      if (line.starts_with('[')) {
        section = cut(line.substr(1), "]").first;
        continue;
      }
      const bool is_for_build = section == "metadata" || section.starts_with("options") || section == "build_ext";
      if (!is_for_build || trim(line).starts_with('#')) continue;

      if (!line.starts_with(' ') && !line.starts_with('\t') && !line.empty()) {
        key = trim(cut(line, "=").first);
        line = cut(line, "=").second;
      }
      const bool reads_file = contains(line, "file:");
      if (!reads_file && (never_names_inputs(key) || never_names_inputs(cut(section, ".").second))) continue;
      for (const auto& word : words_in(replace_all(line, "file:", ""))) add_value(key, word);
    }
  }

  void read_script(const std::string& path) {
    const auto text = read_once(path);
    if (text.empty()) return;
    add_named_file(path);
    scripts_text_ += lower(text);
    if (contains(text, "find_packages") || contains(text, "packages=")) names_packages_ = true;
    if (contains(text, "find_namespace_packages()") || contains(text, "find_namespace_packages(exclude"))
      add_every_module();

    const auto source = scan_python(text);
    for (const auto& literal : with_paths_joined(source.literals)) add_literal(literal);
    for (const auto& module : source.imports) read_import(module);
  }

  void read_import(const std::string& module) {
    const auto path = replace_all(module, ".", "/");
    if (path.starts_with('/')) return;
    const bool is_for_build = contains(lower(module), "build") || contains(lower(module), "setup");

    // The script may have put one of the folders that it names on sys.path.
    auto folders = named_folders_;
    folders.emplace_back("");
    for (const auto& folder : folders) {
      const auto file = join_path(folder, path + ".py");
      const bool is_in_package = is_file(folder_ / folder / cut(path, "/").first / "__init__.py");
      if (is_for_build) {
        read_script(file);
      } else if (!is_in_package) {
        read_other_module(file);
      }
    }
  }

  // A module of the program itself is often imported only for its version, and its strings may name data and keys.
  // So only the single files that it passes to a function count, and none that git ignores.
  void read_other_module(const std::string& path) {
    const auto text = read_once(path);
    if (text.empty()) return;
    add_file(path);
    for (const auto& literal : with_paths_joined(scan_python(text).literals)) {
      const bool is_input = !literal.function.empty() && is_inside(literal.text) && is_file(folder_ / literal.text);
      if (is_input) add_file(normal_path(literal.text));
    }
  }

  [[nodiscard]] std::vector<StringLiteral> with_paths_joined(const std::vector<StringLiteral>& literals) const {
    std::vector<StringLiteral> joined;
    for (std::size_t index = 0; index < literals.size(); ++index) {
      auto literal = literals[index];
      // join("data", "VERSION") needs that one file, not all of data.
      while (index + 1 < literals.size() && literals[index + 1].may_continue_path) {
        const auto& next = literals[index + 1];
        const bool is_part = has_wildcard(next.text) || path_exists(folder_ / literal.text / next.text);
        if (!is_part || !is_folder(folder_ / literal.text)) break;
        literal.text += "/" + next.text;
        literal.is_computed = next.is_computed;
        ++index;
      }
      joined.push_back(literal);
    }
    return joined;
  }

  void add_literal(const StringLiteral& literal) {
    if (never_names_inputs(literal.keyword) || contains(literal.text, "\n")) return;

    if (literal.is_computed) {
      // here + "/VERSION". Most other computed strings are messages, so a part must be left that names a file.
      const auto path = literal.text.starts_with("*/") ? literal.text.substr(2) : literal.text;
      if (contains(path, "/") || contains(path, ".") || contains(literal.function, "open")) add_path(path);
    } else if (literal.function == "rglob") {
      add_path("**/" + literal.text);
    } else if (literal.function.starts_with("find_") && literal.keyword.empty()) {
      add_package_folder(literal.text);
    } else {
      add_value(literal.keyword, literal.text);
    }

    if (literal.function == "setup") return;
    if (is_inside(literal.text)) add_files_listed_in(normal_path(literal.text));

    // A command line, such as "protoc -I protos protos/model.proto", or a script that the build runs.
    for (const auto& word : words_in(literal.text)) {
      if (contains(word, "/") && !has_wildcard(word)) add_path(word);
      const bool is_in_package = is_file(folder_ / parent_path(word) / "__init__.py");
      if (word.ends_with(".py") && !is_in_package && is_inside(word)) read_script(normal_path(word));
    }
  }

  void add_value(const std::string& key, const std::string& text) {
    if (key == "packages") names_packages_ = true;
    if (text == "find_namespace:") add_every_module();
    if (key == "packages" || key == "include" || key == "attr") add_dotted_name(text);
    if (names_package_folder(key)) add_package_folder(text);
    // A hook that a setting names.
    if ((key == "build" || key == "script") && text.ends_with(".py") && is_inside(text)) read_script(normal_path(text));
    add_path(text);
  }

  // The top folder of a package such as "company.models" or "company*".
  void add_dotted_name(const std::string& name) {
    const auto top = replace_all(name.substr(0, name.find_first_of(".*")), "-", "_");
    if (!contains(name, "/") && is_folder(folder_ / top)) add_path(top);
  }

  void add_package_folder(const std::string& path) {
    if (is_inside(path) && is_folder(folder_ / path)) inputs_.package_folders.push_back(normal_path(path));
    add_path(path);
  }

  void add_every_module() { inputs_.patterns.emplace_back("/**/*.py"); }

  // Whether `path` is below the project's folder, going by its text.
  static bool is_inside(const std::string& path) {
    if (path.empty() || path.starts_with('/') || path.find('\0') != std::string::npos) return false;
    const auto normal = normal_path(path);
    return normal != "." && normal != ".." && !normal.starts_with("../");
  }

  // `text` is any string of a build file. It counts if it is the path of something, or a pattern for paths.
  void add_path(const std::string& text) {
    if (!is_inside(text)) return;
    const auto path = normal_path(text);

    if (is_file(folder_ / path)) {
      add_named_file(path);
    } else if (is_folder(folder_ / path)) {
      // A setup.py that cleans up or publishes names the folders that a build writes.
      if (path == "build" || path == "dist") return;
      named_folders_.push_back(path);
      inputs_.patterns.push_back(pattern_for(path) + "/**");
    } else if (has_wildcard(path) && !contains(path, " ") && std::ranges::any_of(path, is_alnum)) {
      if (path.starts_with("build/") || path.starts_with("dist/")) return;
      inputs_.patterns.push_back("/" + path);
      add_includes_of(path);
    }
  }

  void add_named_file(const std::string& path) {
    if (!is_inside(path) || contains(inputs_.named_files, path)) return;
    inputs_.named_files.push_back(path);
    add_file(path);
  }

  void add_file(const std::string& path) {
    inputs_.patterns.push_back(pattern_for(path));
    add_includes_of(path);
  }

  // A script may read a list of sources, or requirements with includes.
  void add_files_listed_in(const std::string& path) {
    const bool may_list_files = has_extension_in(path, {".txt", ".json", ".in"});
    if (!may_list_files || lower(base_name(path)).starts_with("readme")) return;
    for (const auto& word : words_in(read_once(path))) {
      for (const auto& listed : {word, join_path(parent_path(path), word)}) {
        if (!is_inside(listed) || !is_file(folder_ / listed)) continue;
        add_file(normal_path(listed));
        add_files_listed_in(normal_path(listed));
      }
    }
  }

  // A compiler finds what a source includes by itself.
  void add_includes_of(const std::string& path) {
    if (!has_extension_in(path, {".c", ".cc", ".cpp", ".cxx", ".cu", ".pyx", ".proto"})) return;
    for (const char* extension : {"h", "hh", "hpp", "cuh", "inc", "inl", "pxd", "pxi", "proto"})
      inputs_.patterns.push_back(fmt::format("/**/*.{}", extension));
    if (contains(path, "/") && !has_wildcard(parent_path(path))) add_path(parent_path(path));
  }

  [[nodiscard]] const std::string& backend() const {
    return project_.pyproject["build-system"]["build-backend"].text();
  }

  // CMake, Meson, Cargo and make have build files of their own, which may read anything.
  [[nodiscard]] bool runs_another_build_tool() const {
    const Strings known_backends{"setuptools", "hatchling", "poetry", "flit_core", "flit_scm", "pdm", "uv_build"};
    if (!backend().empty() && !contains(known_backends, cut(backend(), ".").first)) return true;

    const auto text = scripts_text_ + lower(to_json(project_.pyproject["build-system"]));
    const auto uses = [&](const char* file, const char* word) {
      return is_file(folder_ / file) && contains(text, word);
    };
    return uses("CMakeLists.txt", "cmake") || uses("CMakeLists.txt", "skbuild") || uses("Cargo.toml", "rust") ||
           uses("Makefile", "\"make") || uses("Makefile", "'make");
  }

  const PythonProject& project_;
  const Path& folder_;
  BuildInputs inputs_;
  std::set<std::string> read_files_;
  Strings named_folders_;
  // Of every script that was read, in lower case.
  std::string scripts_text_;
  // If not, setuptools looks for them in src.
  bool names_packages_ = false;
};

}  // namespace

BuildInputs find_build_inputs(const PythonProject& project) { return BuildFileReader(project).read(); }

}  // namespace train
