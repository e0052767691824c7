#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "cli/commands/common/command.hpp"
#include "cli/job/resolve.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/output/format.hpp"
#include "cli/targets/target_file.hpp"
#include "core/base/redaction.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"

namespace train::cli {
namespace {

// Flags as a target file holds them.
Value entries_of(const Uses& uses) {
  using enum Setting::Shape;
  Value entries = Map();
  for (const auto& use : uses) {
    const auto& setting = *use.setting;
    auto& entry = entries.slot(setting.name);
    if (setting.shape == list) {
      if (!setting.repeats || entry.is_null()) entry = List();
      for (const auto& item : use.values) entry.push(item);
      continue;
    }
    Value value = setting.shape == toggle   ? Value(use.is_on())
                  : setting.shape == record ? Value(Map())
                                            : Value(use.text());
    for (const auto& item : setting.shape == record ? use.values : Strings())
      value.set(split_assignment(item).first, split_assignment(item).second);
    if (setting.repeats) {
      entry.push(std::move(value));
    } else {
      entry = std::move(value);
    }
  }
  return entries;
}

Uses storable_uses(const Call& call) {
  Uses uses;
  for (auto use : call.uses) {
    const auto group = find_flag(use.setting->name)->group;
    if (group == Group::gcloud) continue;
    if (use.is(kTarget) || use.is(kDryRun)) throw usage_error("a target cannot hold " + use.place);
    const auto name = use.setting->name == "env" ? upper(split(use.text(), "=")[0]) : "";
    if (contains(name, "SECRET") || contains(name, "PASSWORD") || name.ends_with("TOKEN") || name.ends_with("_KEY")) {
      call.terminal.warn(fmt::format("{0} is stored as plain text; if it is a secret, store --secret {0} in its place",
                                     split(use.text(), "=")[0]));
    }
    for (const auto& value : use.values) {
      if (redact(value) != value)
        throw usage_error("the value holds a secret, and target files hold none", "give it as a flag each time")
            .at(use.place);
    }
    anchor_paths(use, absolute_path("."));
    uses.push_back(std::move(use));
  }
  Draft trial;
  apply_layer(trial, uses, true);
  return uses;
}

// The values that `target` has for a repeating flag, and then the `fresh` ones.
Value added_up(const Value& target, const std::string& key, const Value& fresh) {
  auto items =
      target.has(key) ? entries_of(read_uses(Field(target[key], user_targets_path(), key)))[key].items() : List();
  std::erase_if(items, [&](const Value& old) { return std::ranges::count(fresh.items(), old) > 0; });
  // These are one value that is written in parts.
  if (key == "args" || key == "command" || key == "worker-pool-spec") items.clear();
  items.insert(items.end(), fresh.items().begin(), fresh.items().end());
  return items;
}

void run_add(Call& call) {
  const auto& name = call.operands[0];
  if (name.empty() || !only_alnum_or(name, "-_."))
    throw usage_error(fmt::format("'{}' is not a target name", name), "use letters, digits, -, _ and .");
  const auto entries = entries_of(storable_uses(call));
  const auto backend = call.parsed(kBackend, [](const std::string& text) { return &find_backend(text); });
  const Targets targets;
  TargetFile file(call.terminal);
  const bool is_new = !file.document()["targets"].has(name);
  if (!backend && !contains(targets.names(), name))
    throw usage_error("a new target needs --backend", "choose from " + join(backend_names(), ", "));
  for (const auto& [key, value] : entries.members()) {
    file.set({"targets", name, key},
             find_flag(key)->setting.repeats ? added_up(file.document()["targets"][name], key, value) : value);
  }
  file.save();
  call.terminal.note(fmt::format("{} target {} in {}", is_new ? "added" : "updated", name, user_targets_path()));
  if (targets.default_name() != name)
    call.terminal.note(fmt::format("give --target {0}, or make it the default with `train target use {0}`", name));
}

void run_target_list(Call& call) {
  const Strings fields{"name", "backend", "default", "files"};
  const Format format(call.get(kFormat, "table"), fields);
  const Targets targets;
  List records;
  for (const auto& name : targets.names()) {
    const auto target = targets.find(name);
    records.emplace_back(Map{{"name", name},
                             {"backend", target.value_of(kBackend)},
                             {"default", name == targets.default_name()},
                             {"files", target.files}});
  }
  if (records.empty() && format.kind() == Format::Kind::table) {
    call.terminal.note("no targets; make one with `train target add NAME --backend B`");
  } else {
    call.terminal.print(format.print(records, fields));
  }
}

void run_show(Call& call) {
  const Targets targets;
  const auto name = call.operands.empty() ? environment_or("TRAIN_TARGET", targets.default_name()) : call.operands[0];
  if (name.empty()) throw usage_error("there is no default target", "name one; `train target list` shows them");
  const auto target = targets.find(name);
  Uses uses;
  for (const auto& layer : target.layers) uses.insert(uses.end(), layer.begin(), layer.end());
  auto entries = entries_of(uses);
  entries.set_if("accelerators", target.accelerators);
  entries.set_if("images", target.images);
  Strings keys;
  for (const auto& [key, value] : entries.members()) keys.push_back(key);
  call.terminal.print(Format(call.get(kFormat, "yaml"), keys).print(entries, keys));
  call.terminal.note(fmt::format("target {} is from {}", name, join(target.files, " and ")));
}

void run_use(Call& call) {
  const auto name = Targets().find(call.operands[0]).name;
  TargetFile file(call.terminal);
  file.set({"default"}, name);
  file.save();
  call.terminal.note(fmt::format("target {} is the default", name));
  if (const auto other = environment_or("TRAIN_TARGET", Targets().default_name()); other != name) {
    call.terminal.warn(fmt::format("here TRAIN_TARGET or the project's .train.yaml still chooses {}", other));
  }
}

void run_remove(Call& call) {
  const auto& name = call.operands[0];
  const Targets targets;
  TargetFile file(call.terminal);
  if (std::ranges::count(file.document()["targets"].members(), name, &Map::value_type::first) == 0) {
    throw usage_error(fmt::format("target {} is the project's", name), "edit " + targets.find(name).files.back());
  }
  file.set({"targets", name}, {});
  if (file.document()["default"].text() == name) file.set({"default"}, {});
  file.save();
  call.terminal.note("removed target " + name);
}

}  // namespace

std::vector<Command> target_commands() {
  return {{"target add",
           "NAME",
           "Store flags under a name, or add to those stored",
           R"(
# A cluster, and where its data lies
train target add aks --backend kubeflow --context vision-prod --namespace vision \
  --map gs://b=https://acct.file.core.windows.net/share --storage-secret acct-key)",
           job_groups(),
           {},
           run_add},
          {"target list", "", "List the targets", "", {}, {}, run_target_list},
          {"target show", "[NAME]", "Show a target's flags", "", {}, {}, run_show},
          {"target use", "NAME", "Make a target the default", "", {}, {}, run_use},
          {"target remove", "NAME", "Forget a target", "", {}, {}, run_remove}};
}

}  // namespace train::cli
