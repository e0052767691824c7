#include "cli/gcloud/local_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/flags/common_flags.hpp"
#include "cli/gcloud/gcloud_builder.hpp"
#include "cli/gcloud/local_train.hpp"
#include "core/os/paths.hpp"

namespace train::cli {
namespace {

constexpr const char* kKeyFileFlag = "service-account-key-file";

// local_run_destination has taken these flags out of that command's own line.
void refuse_elsewhere(GcloudBuilder&, const FlagValue&) {
  throw usage_error("only `train ai custom-jobs local-run` has this flag",
                    "other commands take --image, --source, --module-name and --packages");
}

FlagValue pool_from_flags(FlagValues& command_line, const FlagTable& table) {
  StringMap keys;
  for (const auto* name : {"executor-image-uri", "local-package-path", "python-module", "script", "output-image-uri"}) {
    if (command_line.has(table.named(name))) keys[name] = command_line.get(table.named(name));
    command_line.remove(table.named(name));
  }
  for (const auto* name : {"requirements", "extra-packages", "extra-dirs"}) {
    const auto items = command_line.items(table.named(name));
    if (command_line.remove(table.named(name))) keys[name] = replace_all(join(items, ","), ",", ";");
  }
  if (!keys.contains("executor-image-uri")) throw usage_error("--executor-image-uri is missing");
  if (!keys.contains("python-module") && !keys.contains("script"))
    throw usage_error("give --python-module or --script");
  keys.emplace("local-package-path", ".");

  FlagValue pool{.flag = &table.named("worker-pool-spec"), .location = "local-run"};
  for (const auto& [key, value] : keys) pool.items.push_back(join({key, value}, "="));
  return pool;
}

void mount_key_file(FlagValues& command_line, const FlagTable& table) {
  constexpr std::string_view kPathInContainer = "/tmp/keys/cloud_sa.json";
  const auto file = command_line.get(table.named(kKeyFileFlag));
  if (!command_line.remove(table.named(kKeyFileFlag))) return;

  const auto location = fmt::format("--{}", kKeyFileFlag);
  if (!is_file(file)) throw usage_error(file + " does not exist").at(location);
  command_line.add({.flag = &table.named("mount"),
                    .items = {"source=" + file, fmt::format("path={}", kPathInContainer), "read-only=true"},
                    .location = location});
  command_line.add({.flag = &table.named("env"),
                    .items = {fmt::format("GOOGLE_APPLICATION_CREDENTIALS={}", kPathInContainer)},
                    .location = location});
}

}  // namespace

const GcloudFlags& local_run_flags() {
  const auto one = [](std::string_view name, std::string_view placeholder, std::string_view help) {
    return text_flag(kLocalRunGroup, name, placeholder, help).command_line_only();
  };
  const auto many = [](std::string_view name, std::string_view placeholder, std::string_view help) {
    return list_flag(kLocalRunGroup, name, placeholder, help).command_line_only();
  };
  static const GcloudFlags kFlags{
      {one("executor-image-uri", "IMAGE", "The image to run in"), refuse_elsewhere},
      {one("local-package-path", "DIR", "The folder with the code (default: the current one)"), refuse_elsewhere},
      {one("python-module", "MODULE", "The module to run, unless --script names a file in that folder"),
       refuse_elsewhere},
      {many("extra-packages", "FILE,...", "Archives in that folder to install"), refuse_elsewhere},
      {many("extra-dirs", "DIR,...", "Folders in that folder to send even if git ignores them"), refuse_elsewhere},
      {one("output-image-uri", "IMAGE", "Ignored: train builds no image"), refuse_elsewhere},
      {one(kKeyFileFlag, "FILE", "A key for the program's GOOGLE_APPLICATION_CREDENTIALS"), refuse_elsewhere},
  };
  return kFlags;
}

Strings with_counted_gpu(Strings arguments) {
  const Strings command{"custom-jobs", "local-run"};
  const auto own_words = std::ranges::subrange(arguments.begin(), std::ranges::find(arguments, "--"));
  if (std::ranges::search(own_words, command).empty()) return arguments;
  for (auto& word : own_words) {
    if (word == "--gpu") word = "--gpu=1";
    if (word == "--no-gpu") word = "--gpu=0";
  }
  return arguments;
}

Destination local_run_destination(FlagValues& command_line, const FlagTable& table) {
  if (command_line.has(kTarget) || command_line.has(kBackend)) {
    throw usage_error("`local-run` always runs on this machine", "use `train ai custom-jobs create` to choose where");
  }
  command_line.add(pool_from_flags(command_line, table));
  mount_key_file(command_line, table);
  return foreground_destination(table, {{"container", "true"}});
}

}  // namespace train::cli
