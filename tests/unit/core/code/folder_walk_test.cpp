#include "core/code/folder_walk.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

struct Walked {
  // Without the ignore files themselves.
  Strings names;
  Strings messages;
};

Walked walk(const std::string& folder, const WalkOptions& options = {}) {
  CodeFiles files;
  Notices notices;
  add_folder(files, folder, "", notices, options);
  Recorder recorder;
  notices.flush(recorder, false);

  Walked result{.messages = recorder.lines};
  for (const auto& [name, file] : files) {
    if (!name.ends_with("ignore")) result.names.push_back(name);
  }
  return result;
}

}  // namespace

TEST_CASE("ignore files decide what is sent") {
  using namespace std::string_literals;
  struct Row {
    StringMap ignore_files;
    Strings sent;
  };
  const std::vector<Row> rows{
      {{}, {"a.log", "b.py"}},
      {{{".gitignore", "*.log"}}, {"b.py"}},
      {{{".gitignore", "*.log"}, {"src/.gitignore", "!a.log"}}, {"a.log", "b.py"}},
      {{{"src/.gitignore", "*.log"}, {".trainignore", "!a.log\nb.py"}}, {"a.log"}},
      {{{".git/info/exclude", "*.log"}}, {"b.py"}},
      {{{".git/info/exclude", "*.log"}, {".gitignore", "!a.log"}}, {"a.log", "b.py"}},
      {{{"src/.gcloudignore", "*.log"}}, {"b.py"}},
      {{{".gitignore", "*.log"}, {"src/.gcloudignore", "*.py"}}, {"a.log"}},
      {{{"src/.gitignore", "*.log"}, {".gcloudignore", "*.md"}}, {"b.py"}},
      {{{".git/info/exclude", "*.log"}, {"src/.gitignore", ""}, {"src/.gcloudignore", "#!include:.gitignore"}},
       {"b.py"}},
      {{{"src/.gitignore", "*.log"}, {".gcloudignore", "!a.log"}}, {"a.log", "b.py"}},
      {{{".gitignore", "*.log"}, {".gcloudignore", "#!include:.gitignore\r\n"}}, {"b.py"}},
      {{{".gitignore", "*.*"}, {".gcloudignore", "#!include:.gitignore\n!b.py"}}, {"b.py"}},
      {{{"src/.gcloudignore", "*.log"}, {"src/.trainignore", "*.py"}}, {"a.log"}},
      {{{".gitignore", "\xEF\xBB\xBF*.log\r\n"}}, {"b.py"}},
      {{{".gitignore", "\xFF\xFE*\0g\0\r\0\n\0"s}}, {"b.py"}},
      {{{".gitignore", "# caf\xE9\n*.log\n"}}, {"b.py"}}};
  for (const auto& row : rows) {
    const Sandbox sandbox;
    for (const char* name : {".git/HEAD", "src/a.log", "src/b.py"}) sandbox.write(name, "");
    for (const auto& [name, text] : row.ignore_files) sandbox.write(name, text);
    CHECK(walk("src").names == row.sent);
  }
}

TEST_CASE("a .gcloudignore lets in no secret, and what it lets in is named") {
  const Sandbox sandbox;
  for (const char* name : {".env", "vocab/a.txt", "a.py", ".gcloudignore"}) sandbox.write(name, "");
  sandbox.write(".gitignore", ".env\nvocab/\n");

  const auto walked = walk(".");
  CHECK(walked.names == Strings{"a.py", "vocab/a.txt"});
  CHECK(contains(walked.messages.back(), "sending what git ignores: vocab/a.txt;"));
}

TEST_CASE("a .gcloudignore in a subfolder only adds rules") {
  const Sandbox sandbox;
  for (const char* name : {"sub/a.log", "sub/b.txt", "sub/c.py", "z.log"}) sandbox.write(name, "");
  sandbox.write(".gitignore", "*.log");
  sandbox.write("sub/.gcloudignore", "*.txt");
  CHECK(walk(".").names == Strings{"sub/c.py"});
}

TEST_CASE("a .gcloudignore includes only a file of its own folder") {
  const Sandbox sandbox;
  sandbox.write("rules", "*.py");
  sandbox.write("src/a.py", "");
  for (const std::string name : {"../rules", "missing"}) {
    sandbox.write("src/.gcloudignore", "#!include:" + name);
    const auto walked = walk("src");
    CHECK(walked.names == Strings{"a.py"});
    CHECK(contains(walked.messages.at(0), "includes '" + name + "', which is not a file in the same folder"));
  }
}

TEST_CASE("ignored Python code is named, and a package keeps it without its data") {
  const Sandbox sandbox;
  for (const char* name : {"a.py", "data/load.py", "data/big.bin", "data/raw/x.bin"}) sandbox.write(name, "");
  sandbox.write(".gitignore", "data/");

  const auto walked = walk(".");
  CHECK(walked.names == Strings{"a.py"});
  CHECK(walked.messages.at(0).starts_with("left out Python code that an ignore file lists: data;"));
  CHECK(walk(".", {.keeps_modules = true}).names == Strings{"a.py", "data/load.py"});
}

TEST_CASE("a folder is an entry only if it is empty") {
  const Sandbox sandbox;
  for (const char* name : {"src/a.py", "logs/a.log"}) sandbox.write(name, "");
  sandbox.write(".gitignore", "*.log\ncache/");
  for (const char* name : {"saved/best", "cache"}) std::filesystem::create_directories(name);
  CHECK(walk(".").names == Strings{"saved/best/", "src/a.py"});
}

TEST_CASE("a Latin-1 pattern matches the same bytes in a file name") {
  const Sandbox sandbox;
  sandbox.write(".gitignore", "caf\xE9\n");
  for (const char* name : {"caf\xE9", "caf\u00e9"}) sandbox.write(name, "");
  CHECK(walk(".").names == Strings{"caf\u00e9"});
}

TEST_CASE("environments and secrets are left out, unless .trainignore asks for them") {
  const Sandbox sandbox;
  for (const char* name : {"a.py", "venv/pyvenv.cfg", "__pycache__/a.pyc", ".env.example"}) sandbox.write(name, "");
  sandbox.write("key.json", "-----BEGIN PRIVATE KEY-----");
  sandbox.write(".trainignore", "!.env.example");

  const auto walked = walk(".");
  CHECK(walked.names == Strings{".env.example", "a.py"});
  CHECK(walked.messages ==
        Strings{"left out key.json, which may hold a secret; '!key.json' in .trainignore sends it",
                "sending what may hold a secret, because a '!' in .trainignore asks for it: .env.example"});
}

TEST_CASE("symbolic links are followed only inside the project") {
  const Sandbox sandbox;
  for (const char* name : {"outside", "repo/.git/HEAD", "repo/lib/a.py", "repo/src/b.py"}) sandbox.write(name, "");
  std::filesystem::create_symlink("../lib", "repo/src/lib");
  std::filesystem::create_symlink("../../outside", "repo/src/out");
  std::filesystem::create_symlink("missing", "repo/src/dead");

  const auto walked = walk("repo/src");
  CHECK(walked.names == Strings{"b.py", "lib/a.py"});
  CHECK(walked.messages == Strings{"left out dead: a broken symbolic link",
                                   "left out out, a symbolic link to outside the project; --allow-outside " +
                                       real_path("outside") + " sends it"});

  std::filesystem::create_symlink("..", "repo/src/up");
  CHECK(contains(refusal([] { walk("repo/src"); }), "repo/src/up makes a loop | remove it"));
}

TEST_CASE("only the user lets a link lead out, and no secret comes with it") {
  const Sandbox sandbox;
  for (const char* name : {"data/a", "data/id_rsa", "private/b", "repo/.git/HEAD"}) sandbox.write(name, "");
  sandbox.write("repo/.trainignore", "!*\n.git");
  std::filesystem::create_symlink("../data", "repo/data");
  std::filesystem::create_symlink("../private", "data/further");

  CHECK(walk("repo").names.empty());
  CHECK(walk("repo", {.reach = Reach("repo", {"data"})}).names == Strings{"data/a"});
}

TEST_CASE("a link does not bring in git's own files") {
  const Sandbox sandbox;
  sandbox.write("repo/.git/config", "url = https://token@example.com");
  std::filesystem::create_symlink(".git/config", "repo/notes.txt");
  CHECK(walk("repo").names.empty());
}

TEST_CASE("a linked worktree and a submodule have an exclude file too") {
  const auto git_folder = GENERATE(as<std::string>(), "main/.git/worktrees/w", "main/.git");
  const Sandbox sandbox;
  for (const char* name : {"w/a.log", "w/b.py"}) sandbox.write(name, "");
  sandbox.write("main/.git/info/exclude", "*.log");
  sandbox.write("main/.git/worktrees/w/commondir", "../..\n");
  sandbox.write("w/.git", "gitdir: ../" + git_folder + "\n");
  CHECK(walk("w").names == Strings{"b.py"});
}

}  // namespace train
