#include "backends/common/native/skypilot_resources.hpp"

#include <fmt/format.h>

#include "backends/common/native/sizes.hpp"
#include "core/catalog/machines.hpp"

namespace train {
namespace {

const Strings kSkyResourceKeys{"infra",
                               "cloud",
                               "region",
                               "zone",
                               "accelerators",
                               "accelerator_args",
                               "cpus",
                               "memory",
                               "instance_type",
                               "use_spot",
                               "disk_size",
                               "disk_tier",
                               "network_tier",
                               "local_disk",
                               "ephemeral_storage",
                               "image_id",
                               "ports",
                               "labels",
                               "autostop",
                               "any_of",
                               "ordered",
                               "job_recovery",
                               "spot_recovery",
                               "priority",
                               "max_hourly_cost",
                               "volumes",
                               "gpus"};

// "32+" asks for at least that much. SkyPilot's GB are powers of two, and the default unit.
std::int64_t parse_sky_size(const std::string& text) { return parse_binary_size(trim_trailing(trim(text), '+'), "G"); }

// "A100:8", a list of such alternatives, {A100: 8}, or the set {A100:8, H100:8}.
std::string first_accelerator(const Field& field, JobImport& import) {
  Strings choices;
  if (field.value().is_map()) {
    for (const auto& member : field.members()) {
      choices.push_back(member.value().is_null() ? member.key() : member.key() + ":" + member.text());
    }
  } else {
    choices = field.texts();
  }
  if (choices.size() > 1) {
    import.job.notices.ignored(
        fmt::format("{}: only the first of several is asked for; --gpu chooses another", field.location()));
  }
  return choices.empty() ? "" : choices.front();
}

void read_sky_accelerators(const Field& field, JobImport& import, Size& size) {
  const auto [name, count] = cut(first_accelerator(field, import), ":");
  if (name.empty()) return;
  if (lower(name).starts_with("tpu-")) {
    import.spec.tpu = Tpu{.type = lower(name).substr(std::string_view("tpu-").size())};
    return;
  }

  try {
    // A share of a GPU is rounded up, as in SKYPILOT_NUM_GPUS_PER_NODE.
    const bool is_one = count.empty() || count.starts_with("0.");
    size.accelerator.count = is_one ? 1 : static_cast<int>(parse_integer(count, 0, kMaxReplicas));
  } catch (const Error& error) {
    throw error.at(field.location());
  }
  if (size.accelerator.count > 0) size.accelerator.type = known_gpu_type(field, name, import);
}

void read_sky_image(const Field& field, JobImport& import) {
  constexpr std::string_view kDocker = "docker:";
  const auto& text = field.value().text();
  if (text.starts_with(kDocker)) {
    import.spec.image = text.substr(kDocker.size());
  } else {
    import.ignore(field, "it is a VM's image; --image names a container's");
  }
}

void read_sky_recovery(const Field& field, JobImport& import) {
  if (!field.value().is_map()) {
    import.ignore(field);
    return;
  }
  const auto fields = native_fields(field, {"strategy", "max_restarts_on_errors", "recover_on_exit_codes"});
  import.spec.max_restarts = count_under(fields, "max_restarts_on_errors", 0, 0);
  import.ignore_unread(fields);
}

// The keys of a candidate override those beside it.
void read_sky_layer(const Field& map, JobImport& import, Size& size) {
  const auto fields = native_fields(map, kSkyResourceKeys);
  auto& spec = import.spec;
  if (const auto field = fields["instance_type"]) {
    if (known_machine(field->text())) {
      size = resolve_machine_type(field->text());
    } else {
      import.ignore(*field, "train does not know its size; give --cpu, --memory and --gpu");
    }
  }
  for (const auto* key : {"gpus", "accelerators"}) {
    if (const auto field = fields[key]) read_sky_accelerators(*field, import, size);
  }
  if (const auto field = fields["cpus"]) {
    size.millicpus = field->parsed([](const std::string& text) { return parse_millicpus(trim_trailing(text, '+')); });
  }
  if (const auto field = fields["memory"]) {
    // "4x" is so many GB for each CPU.
    const auto text = trim_trailing(field->text(), '+');
    const auto per_cpu = text.ends_with('x') ? to_integer(trim_trailing(text, 'x')) : std::nullopt;
    if (per_cpu) {
      import.ignore(*field, "give --memory as a size");
    } else {
      size.memory_bytes = field->parsed(parse_sky_size);
    }
  }

  fields.read("use_spot", spec.spot);
  if (const auto field = fields["image_id"]) read_sky_image(*field, import);
  if (const auto field = fields["job_recovery"]) read_sky_recovery(*field, import);
  for (const auto& label : fields.members("labels")) import.add_label(label);
  for (const auto* key : {"infra", "cloud", "region", "zone"}) {
    if (const auto field = fields[key]) import.ignore(*field, "the target says where a job runs");
  }

  for (const auto* key : {"any_of", "ordered"}) {
    const auto candidates = fields.items(key);
    if (candidates.empty()) continue;
    read_sky_layer(candidates.front(), import, size);
    if (candidates.size() > 1) import.ignore(candidates[1], "only the first candidate is asked for");
  }
  import.ignore_unread(fields);
}

}  // namespace

Size read_skypilot_resources(const Field& map, JobImport& import) {
  Size size;
  read_sky_layer(map, import, size);
  return size;
}

}  // namespace train
