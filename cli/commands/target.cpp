#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/common/build_spec.hpp"
#include "cli/commands/common/submit_flags.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/flags/flags_file.hpp"
#include "cli/flags/local_paths.hpp"
#include "cli/gcloud/global_flags.hpp"
#include "cli/job/job_flags.hpp"
#include "cli/output/format.hpp"
#include "cli/targets/target_file.hpp"
#include "core/base/redaction.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"

namespace train::cli {
namespace {

void warn_if_secret(const FlagValue& variable, Reporter& reporter) {
  const auto name = cut(variable.text(), "=").first;
  const auto capitals = upper(name);
  const bool looks_secret = contains(capitals, "SECRET") || contains(capitals, "PASSWORD") ||
                            capitals.ends_with("TOKEN") || capitals.ends_with("_KEY");
  if (!looks_secret) return;
  reporter.warn(fmt::format("{0} is stored as plain text; if it is a secret, store --secret {0} instead", name));
}

// The command line's flags, with absolute paths. Throws for one that a target cannot have.
FlagValues flags_to_save(const Invocation& invocation) {
  FlagValues saved;
  for (auto value : invocation.command_line) {
    const bool is_for_this_command =
        includes(gcloud_global_flags(), *value.flag) || value.is(kHelp) || value.is(kHelpAll) || value.is(kVersion);
    if (is_for_this_command) continue;
    if (!value.flag->fits_in_target) throw usage_error(value.location + " cannot be saved in a target");
    if (value.is(kEnv)) warn_if_secret(value, invocation.terminal);

    const auto holds_secret = [](const std::string& item) { return redact(item) != item; };
    if (std::ranges::any_of(value.items, holds_secret)) {
      throw usage_error("the value contains a secret, which must not be saved in a target",
                        "pass it as a flag each time")
          .at(value.location);
    }
    make_paths_absolute(value, absolute_path("."));
    saved.add(std::move(value));
  }
  check_job_flags(saved);
  return saved;
}

// For a flag that repeats: the values that the `stored` target has, then the `added` ones, each once.
Value merged_values(const Value& stored, const std::string& key, const Value& added, const FlagTable& table) {
  List items;
  if (stored.has(key)) {
    // Read and written again, since the user may have spelt them in another form.
    const auto values = read_flag_entry(Field(stored[key], user_targets_path(), key), table);
    items = write_flag_entries(values)[key].items();
  }
  std::erase_if(items, [&](const Value& item) { return std::ranges::count(added.items(), item) > 0; });
  items.insert(items.end(), added.items().begin(), added.items().end());
  return items;
}

void run_target_add(Invocation& invocation) {
  const auto& name = invocation.operands[0];
  if (name.empty() || !only_alnum_or(name, "-_.")) {
    throw usage_error(fmt::format("'{}' is not a target name", name), "use letters, digits, -, _ and .");
  }
  const auto entries = write_flag_entries(flags_to_save(invocation));
  const auto backend = invocation.flags.parsed(kBackend, [](const std::string& text) { return &find_backend(text); });
  const Targets targets(invocation.flag_table);
  if (!backend && !contains(targets.names(), name)) {
    throw usage_error("a new target needs --backend", "choose from " + join(backend_names(), ", "));
  }

  TargetFile file(invocation.terminal);
  const auto stored = file.document()["targets"][name];
  for (const auto& [key, value] : entries.members()) {
    const auto& flag = invocation.flag_table.named(key);
    const bool adds_up = flag.repeats && !flag.is_one_value_in_parts;
    file.set({"targets", name, key}, adds_up ? merged_values(stored, key, value, invocation.flag_table) : value);
  }
  file.save();

  auto& terminal = invocation.terminal;
  terminal.note(fmt::format("{} target {} in {}", stored.is_null() ? "added" : "updated", name, user_targets_path()));
  if (targets.default_name() != name) {
    terminal.note(fmt::format("use it with --target {0}, or make it the default with `train target use {0}`", name));
  }
}

void run_target_list(Invocation& invocation) {
  const Strings fields{"name", "backend", "default", "files"};
  const Format format(invocation.flags.get(kFormat, "table"), fields);
  const Targets targets(invocation.flag_table);

  List records;
  for (const auto& name : targets.names()) {
    const auto target = targets.find(name);
    records.emplace_back(Map{{"name", name},
                             {"backend", target.flags().get(kBackend)},
                             {"default", name == targets.default_name()},
                             {"files", target.files}});
  }
  if (records.empty() && format.kind() == Format::Kind::table) {
    invocation.terminal.note("no targets; create one with `train target add NAME --backend B`");
  } else {
    invocation.terminal.print(format.print(records, fields));
  }
}

// The one that a command uses without --target.
std::string current_target_name(const Targets& targets) {
  return environment_or("TRAIN_TARGET", targets.default_name());
}

void run_target_show(Invocation& invocation) {
  const Targets targets(invocation.flag_table);
  const auto name = invocation.operands.empty() ? current_target_name(targets) : invocation.operands[0];
  if (name.empty()) throw usage_error("there is no default target", "name one; `train target list` shows them");

  auto target = targets.find(name);
  target.notices.flush(invocation.terminal, /*strict=*/false);
  auto entries = write_flag_entries(target.flags());
  entries.set_unless_empty("accelerators", target.accelerators);
  entries.set_unless_empty("images", target.images);
  Strings keys;
  for (const auto& [key, value] : entries.members()) keys.push_back(key);

  invocation.terminal.print(Format(invocation.flags.get(kFormat, "yaml"), keys).print(entries, keys));
  invocation.terminal.note(fmt::format("target {} is from {}", name, join(target.files, " and ")));
}

void run_target_use(Invocation& invocation) {
  const auto name = Targets(invocation.flag_table).find(invocation.operands[0]).name;
  TargetFile file(invocation.terminal);
  file.set({"default"}, name);
  file.save();
  invocation.terminal.note(fmt::format("target {} is the default", name));

  const auto current = current_target_name(Targets(invocation.flag_table));
  if (current != name) {
    invocation.terminal.warn(fmt::format("here TRAIN_TARGET or the project's .train.yaml still chooses {}", current));
  }
}

void run_target_remove(Invocation& invocation) {
  const auto& name = invocation.operands[0];
  const Targets targets(invocation.flag_table);
  TargetFile file(invocation.terminal);

  // Not `has`, which would miss a target with no flags.
  const bool is_users = std::ranges::count(file.document()["targets"].members(), name, &Map::value_type::first) > 0;
  if (!is_users) {
    throw usage_error(fmt::format("target {} is the project's", name), "edit " + targets.find(name).files.back());
  }
  file.set({"targets", name}, {});
  if (file.document()["default"].text() == name) file.set({"default"}, {});
  file.save();
  invocation.terminal.note("removed target " + name);
}

constexpr std::string_view kTargetAddExamples = R"(
# A cluster, and where its data is
train target add aks --backend kubeflow --context vision-prod --namespace vision \
  --map gs://b=https://acct.file.core.windows.net/share --storage-secret acct-key)";

}  // namespace

std::vector<Command> target_commands() {
  const Operand name{"NAME", Operand::Kind::target};
  auto optional_name = name;
  optional_name.optional = true;
  return {
      {.name = "target add",
       .summary = "Save flags under a name, or add to those already saved",
       .examples = kTargetAddExamples,
       .operands = {name},
       .flags = submit_flags(),
       .help = Command::Help::like_submit,
       .uses_target = false,
       .run = run_target_add},
      {.name = "target list", .summary = "List the targets", .uses_target = false, .run = run_target_list},
      {.name = "target show",
       .summary = "Show a target's flags",
       .operands = {optional_name},
       .uses_target = false,
       .run = run_target_show},
      {.name = "target use",
       .summary = "Make a target the default",
       .operands = {name},
       .prints_records = false,
       .uses_target = false,
       .run = run_target_use},
      {.name = "target remove",
       .summary = "Remove a target",
       .operands = {name},
       .prints_records = false,
       .uses_target = false,
       .run = run_target_remove},
  };
}

}  // namespace train::cli
