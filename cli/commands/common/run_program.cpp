#include "cli/commands/common/run_program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "core/document/document.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"

namespace train::cli {
namespace {

bool holds_a_map(const std::string& path) {
  try {
    const auto documents = parse_documents(read_text_file(path), path);
    return !documents.empty() && documents.front().is_map();
  } catch (const Error&) {
    return false;
  }
}

bool is_job_script(const std::string& path) {
  try {
    return is_native_script(path, read_text_file(path));
  } catch (const Error&) {
    return false;
  }
}

// Whether the program's own name says little, since its arguments name what really runs.
bool starts_other_programs(const std::string& name) {
  static const Strings kStarters{"accelerate", "bash",   "deepspeed", "env",      "horovodrun", "mpirun",
                                 "papermill",  "poetry", "sh",        "torchrun", "uv"};
  return name.starts_with("python") || contains(kStarters, name);
}

std::string title_of_command(Strings words) {
  // A shell's NAME=VALUE is no program, and its value may be a secret.
  std::erase_if(words, [](const std::string& word) { return word.empty() || contains(word, "="); });
  if (words.empty()) return "";

  auto program = base_name(words.front());
  if (!starts_other_programs(program) && !kind_by_extension(program)) return program;

  bool follows_module_option = false;
  for (const auto& word : words) {
    if (kind_by_extension(word) == FileKind::script) return Path(word).stem();
    if (follows_module_option && !word.starts_with("torch.distributed.")) return word;
    follows_module_option = word == "-m";
  }
  return program;
}

// "trainer" for registry.example/team/trainer:1.
std::string title_of_image(const std::string& image) { return cut(base_name(cut(image, "@").first), ":").first; }

}  // namespace

std::optional<FileKind> kind_by_extension(const std::string& path) {
  const std::string extension = Path(path).extension();
  if (contains(Strings{".py", ".ipynb", ".sh"}, extension)) return FileKind::script;
  if (contains(Strings{".yaml", ".yml", ".json"}, lower(extension))) return FileKind::config;
  return std::nullopt;
}

FileKind kind_of_file(const std::string& path) {
  const bool is_python = path.ends_with(".py") || path.ends_with(".ipynb");
  if (!is_python && is_file(path) && is_job_script(path)) return FileKind::config;
  if (const auto kind = kind_by_extension(path)) return *kind;
  // Standard input or a pipe, which can be read only once.
  if (path == "-" || !is_file(path)) return FileKind::config;

  constexpr std::size_t kStartSize = 8;  // a byte order mark may come first
  if (contains(File::open(path, ErrorKind::usage).read_up_to(kStartSize), "#!")) return FileKind::script;
  if (holds_a_map(path)) return FileKind::config;
  throw usage_error(fmt::format("cannot tell how to run {}: it is not a script, a notebook or a job file", path),
                    fmt::format("give the whole command: train run -- PROGRAM {}", shell_quote(path)));
}

Program program_of_command(const std::string& first_word) {
  if (is_file(first_word)) {
    const bool is_script = kind_by_extension(first_word) == FileKind::script;
    return {is_script ? Program::Kind::script : Program::Kind::command, {first_word}};
  }

  const auto before_equals = cut(first_word, "=").first;
  if (before_equals != first_word && only_alnum_or(before_equals, "_")) {
    // The value is not quoted, since it may be a secret.
    throw usage_error(fmt::format("the command starts with {}=..., which is not a program", before_equals),
                      "set a variable with --env NAME=VALUE, and start the words after -- with the program");
  }
  if (contains(first_word, " ") && !first_word.starts_with('/')) {
    throw usage_error("the command after -- is quoted as one word, and no shell will split it",
                      "remove the quotes, or use --shell 'TEXT' for pipes and variables");
  }
  return {Program::Kind::command, {first_word}};
}

bool is_program_flag(const Flag& flag) {
  return contains(Strings{"module-name", "script", "command", "shell", "worker-pool-spec"}, flag.name);
}

bool names_image(const FlagValues& flags) {
  return std::ranges::any_of(flags, [](const FlagValue& value) {
    return value.flag->name == "image" || value.flag->name.ends_with("-image-uri");
  });
}

std::string program_title(const JobSpec& spec) {
  const auto& program = spec.roles.empty() ? spec.program : program_of(spec, spec.roles.begin()->first);
  if (program.words.empty()) return title_of_image(spec.image);

  const auto& first_word = program.words.front();
  if (program.kind == Program::Kind::module) return first_word;
  if (program.kind == Program::Kind::script) return Path(first_word).stem();
  if (program.kind == Program::Kind::shell) return title_of_command(split(cut(trim(first_word), "\n").first, " "));

  auto words = program.words;
  append(words, spec.args);
  return title_of_command(words);
}

std::string name_stem(std::string_view text) {
  constexpr std::size_t kMaxLength = 31;
  std::string dashed;
  for (const char c : lower(text)) dashed += is_alnum(c) ? c : '-';

  auto words = split(dashed, "-");
  std::erase(words, "");
  if (words.empty() || !is_alpha(words.front().front())) words.insert(words.begin(), "job");
  return trim_trailing(join(words, "-").substr(0, kMaxLength), '-');
}

}  // namespace train::cli
