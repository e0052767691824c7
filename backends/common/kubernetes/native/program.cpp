#include "backends/common/kubernetes/native/program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/os/paths.hpp"

namespace train::k8s {
namespace {

using LateTexts = std::vector<LateText>;

Strings written_words(const Fields& container) {
  Strings words;
  for (const auto* key : {"command", "args"}) {
    for (const auto& item : container.items(key)) words.push_back(item.text());
  }
  return words;
}

LateTexts texts_under(const Fields& container, const char* key, const PodImport& pod) {
  LateTexts texts;
  for (const auto& item : container.items(key)) texts.push_back(pod.text_of(item));
  return texts;
}

bool any_has_variables(const LateTexts& texts) { return std::ranges::any_of(texts, &LateText::has_variables); }

Strings plain_texts(const LateTexts& texts) {
  Strings words;
  for (const auto& text : texts) words.push_back(text.plain_text());
  return words;
}

void read_working_folder(const Field& field, PodImport& pod) {
  auto& import = pod.import;
  const auto folder = pod.text_of(field);
  const auto holds_it = [&](const PortableMount& each) {
    return path_below(each.mount.path, field.text()).has_value();
  };
  const bool is_in_volume =
      folder.has_variables() || import.is_supplied(field.text()) || std::ranges::any_of(pod.pod.mounts, holds_it);

  if (!is_in_volume && (import.sends_code() || import.runs_here())) {
    import.ignore(field, "the program starts in the job's code");
  } else if (import.is_at_home() && !import.sends_code()) {
    pod.keep_in_container(field);
  } else if (pod.has_command) {
    pod.prelude.add(fmt::format("cd {} || exit", folder.as_shell_word()));
  } else {
    throw field.error("only a pod can start an image's entrypoint in another folder", "add a `command`");
  }
}

void read_entrypoint_arguments(const Fields& container, const LateTexts& arguments, PodImport& pod) {
  pod.pod.role.program = Program();
  if (!any_has_variables(arguments)) {
    pod.pod.role.args = plain_texts(arguments);
    return;
  }
  if (!pod.import.is_at_home()) {
    throw container.required("args").error("only a pod can put a variable into the arguments of an image's entrypoint",
                                           "add a `command`");
  }
  pod.pod.role.args = Strings();
  for (const auto& text : arguments) pod.container_overlay().slot("args").push(text.for_kubelet());
}

}  // namespace

bool names_project_file(const Fields& container) {
  bool follows_module_option = false;
  for (auto text : written_words(container)) {
    std::ranges::replace_if(text, [](char c) { return contains("\t\n\"';=", std::string_view(&c, 1)); }, ' ');
    for (const auto& word : split(text, " ")) {
      if (word.empty()) continue;
      const auto module = replace_all(word, ".", "/");
      if (follows_module_option && (is_file(module + ".py") || is_file(module + "/__main__.py"))) return true;
      if (!word.starts_with('/') && contains(word, ".") && is_file(word)) return true;
      follows_module_option = word == "-m";
    }
  }
  return false;
}

void read_program(const Fields& container, PodImport& pod) {
  if (const auto field = container["workingDir"]) read_working_folder(*field, pod);
  auto command = texts_under(container, "command", pod);
  auto arguments = texts_under(container, "args", pod);
  if (!pod.has_command) {
    read_entrypoint_arguments(container, arguments, pod);
    return;
  }

  // On one node, mpirun needs nothing of the service.
  if (pod.setting.replicas > 1 && starts_mpi(join(written_words(container), " "))) {
    throw mpi_error(container.required("command"), "this job");
  }

  auto& role = pod.pod.role;
  if (any_has_variables(arguments)) {
    command.insert(command.end(), arguments.begin(), arguments.end());
    arguments.clear();
  }
  role.args = plain_texts(arguments);
  if (pod.prelude.empty() && !any_has_variables(command)) {
    role.program = Program{Program::Kind::command, plain_texts(command)};
    return;
  }

  Strings words{"exec"};
  for (const auto& text : command) words.push_back(text.as_shell_word());
  role.program = pod.prelude.in_shell(join(words, " ") + " \"$@\"");
}

}  // namespace train::k8s
