#include "cli/commands/common/dry_run.hpp"

#include <fmt/format.h>

#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/submit_flags.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/base/unicode.hpp"
#include "core/document/json.hpp"
#include "core/document/redacted.hpp"
#include "core/document/yaml.hpp"
#include "core/spec/masked_file.hpp"
#include "core/spec/spec_file.hpp"
#include "core/submit/stage.hpp"

namespace train::cli {
namespace {

constexpr std::string_view kMaskedWarning =
    "a secret is masked as ***, so this output would not run as it is; --show-secrets prints it in full";

// Whether --format asks for JSON rather than YAML. Nothing for the output's native form.
std::optional<bool> wants_json(const Invocation& invocation) {
  // The foreground's --format none is for a job's result, not for a dry run.
  const auto& flags = invocation.dialect.runs_in_foreground ? invocation.command_line : invocation.flags;
  if (!flags.has(kFormat)) return std::nullopt;

  const auto kind = job_format(invocation, "").kind();
  if (kind == Format::Kind::json || kind == Format::Kind::yaml) return kind == Format::Kind::json;
  invocation.terminal.warn("a dry run prints only JSON or YAML, so this --format has no effect");
  return std::nullopt;
}

}  // namespace

void print_job_file(const Invocation& invocation, BuiltSpec built) {
  auto& terminal = invocation.terminal;
  built.notices.flush(terminal, invocation.flags.is_on(kStrict));

  auto file = write_spec(built.spec);
  if (!invocation.flags.is_on(kShowSecrets)) file = mask_job_file(std::move(file));
  if (file.has(kMaskedKey)) terminal.warn(kMaskedWarning);
  terminal.print(wants_json(invocation).value_or(false) ? to_pretty_json(file) : to_yaml(file));
}

void print_code_files(const Invocation& invocation, const JobSpec& spec) {
  Notices notices;
  const auto bundle = collect_code(spec, notices, read_reach_options(invocation, spec));
  notices.flush(invocation.terminal, invocation.flags.is_on(kStrict));
  print_code_files(invocation, bundle.files);
}

void print_code_files(const Invocation& invocation, const CodeFiles& files) {
  auto& terminal = invocation.terminal;
  const Strings fields{"size", "path"};
  const Format format(invocation.flags.get(kFormat, "value(path)"), fields);

  List records;
  std::uint64_t total_size = 0;
  for (const auto& [name, file] : files) {
    records.emplace_back(
        Map{{"path", is_utf8(name) ? name : printable(name)}, {"size", static_cast<std::int64_t>(file.size)}});
    total_size += file.size;
  }
  terminal.print(format.print(records, fields));
  terminal.note(fmt::format("{}, {}", count_of(records.size(), "file"), format_size(total_size)));
}

void print_plan(const Invocation& invocation, Session& session, Plan& plan, bool validate) {
  auto& terminal = invocation.terminal;
  const PlanStyle style{.json = wants_json(invocation), .show_secrets = invocation.flags.is_on(kShowSecrets)};
  if (style.show_secrets) fill_in_available_secrets(plan, session.context());
  if (validate) session.service().validate(plan);
  terminal.print(plan.print(plan, style));

  if (!style.show_secrets) {
    if (holds_secret(plan.body)) terminal.warn(kMaskedWarning);
    for (const auto& name : plan.secret_names)
      terminal.note(fmt::format("left out: {} (--show-secrets prints it)", name));
  }
  for (const auto& step : plan.submit_only_steps) terminal.note("a submit would also " + step);
  if (validate) terminal.note("the service accepts the job");
}

}  // namespace train::cli
