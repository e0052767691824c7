#include "backends/common/kubernetes/native/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/settings.hpp"

namespace train::k8s {
namespace {

const Strings kReadableKinds{"Job", "JobSet", "TFJob", "PyTorchJob", "JAXJob", "XGBoostJob", "TrainJob"};

bool is_object(const Value& document) { return document.has("kind") && document.has("apiVersion"); }

const std::string& kind_in(const Field& object) { return object.value()["kind"].text(); }

// `kubectl get` wraps several objects in a List, and the API in a JobList or the like.
void add_objects(const Field& document, std::vector<Field>& objects) {
  const auto& value = document.value();
  const bool is_list = value["kind"].text().ends_with("List") || value.is_list();
  if (!is_list) {
    if (!is_object(value)) throw document.error("this is no Kubernetes object: it needs both apiVersion and kind");
    objects.push_back(document);
    return;
  }
  const auto items = value.is_list() ? document : document.member("items");
  if (items.value().is_null()) return;
  for (const auto& item : items.items()) add_objects(item.without_key(), objects);
}

void refuse_unreadable_job(const Field& object) {
  const auto& kind = kind_in(object);
  if (kind == "MPIJob") throw mpi_error(object, "an MPIJob");
  if (kind == "CronJob")
    throw object.error("a CronJob is a schedule, not one job", "keep only its jobTemplate, as a Job");
  if (!contains(kReadableKinds, kind) && kind.ends_with("Job")) {
    throw object.error(fmt::format("train cannot read a {}", kind), suggest(kind, kReadableKinds));
  }

  const auto& metadata = object.value()["metadata"];
  if (contains(kReadableKinds, kind) && metadata["annotations"].has(kFormatAnnotation)) {
    throw rendered_file_error(object, metadata["annotations"][kNameAnnotation].text());
  }
}

void read_job_labels(const Fields& metadata, JobImport& import) {
  for (const auto& label : metadata.members("labels")) {
    if (label.key() == kQueueLabel) {
      import.spec.queue = label.text();
    } else if (!is_bookkeeping(label)) {
      import.add_label(label);
    }
  }
  for (const auto& annotation : metadata.members("annotations")) {
    if (!is_bookkeeping(annotation)) import.ignore(annotation, "only the annotations of pods are kept");
  }
}

}  // namespace

std::optional<Manifest> Manifest::find_in(const NativeFile& file) {
  const auto holds_objects = [](const Value& document) { return document.has("kind") || is_object(document.first()); };
  if (std::ranges::none_of(file.documents, holds_objects)) return std::nullopt;

  Manifest manifest;
  for (const auto& document : file.documents) add_objects(file.field(document), manifest.objects_);

  std::optional<std::size_t> job_index;
  Strings kinds;
  for (std::size_t index = 0; index < manifest.objects_.size(); ++index) {
    const auto& object = manifest.objects_[index];
    refuse_unreadable_job(object);
    kinds.push_back(kind_in(object));
    if (!contains(kReadableKinds, kinds.back())) continue;
    if (job_index) {
      throw object.error(fmt::format("the file holds two jobs: this {} and the {} at {}", kinds.back(),
                                     kinds[*job_index], manifest.objects_[*job_index].location()),
                         "give each job a file of its own");
    }
    job_index = index;
  }

  if (!job_index) {
    throw file.field(file.documents.front())
        .error(kinds.empty() ? "the list is empty" : fmt::format("the file holds no job, only: {}", join_first(kinds)),
               fmt::format("train reads these kinds: {}", join(kReadableKinds, ", ")));
  }
  manifest.job_index_ = *job_index;
  return manifest;
}

std::string Manifest::job_name() const {
  const auto& metadata = job().value()["metadata"];
  return metadata.has("name") ? metadata["name"].text() : trim_trailing(metadata["generateName"].text(), '-');
}

std::optional<Field> Manifest::use(std::string_view kind, const std::string& name) {
  for (std::size_t index = 0; index < objects_.size(); ++index) {
    if (kind_in(objects_[index]) != kind || objects_[index].value()["metadata"]["name"].text() != name) continue;
    used_.insert(index);
    return objects_[index];
  }
  return std::nullopt;
}

Field Manifest::read_envelope(const Strings& api_groups, JobImport& import) const {
  const auto fields = native_fields(job(), {"apiVersion", "kind", "metadata", "spec", "status"});
  const auto version = fields.required("apiVersion");
  if (!contains(api_groups, cut(version.text(), "/").first)) {
    throw version.error(
        fmt::format("train reads the {} of {}, not that of {}", kind(), api_groups.front(), version.text()));
  }

  const auto metadata = metadata_fields(fields.required("metadata"));
  const auto name = metadata["name"];
  const auto prefix = metadata["generateName"];
  import.spec.name = name ? name->text() : trim_trailing(prefix ? prefix->text() : "", '-');
  import.job.name_is_prefix = prefix && !name;

  if (const auto field = metadata["namespace"]) import.place_at_home(*field, kNamespace, field->text());
  read_job_labels(metadata, import);
  for (const auto& field : metadata.unread()) import.ignore(field, "train makes a new object");
  return fields.required("spec");
}

Strings Manifest::spellings_of_host(const std::string& host) const {
  const auto& own_namespace = job().value()["metadata"]["namespace"].text();
  const auto in_namespace = fmt::format("{}.{}", host, own_namespace.empty() ? "default" : own_namespace);
  return {in_namespace + ".svc.cluster.local", in_namespace + ".svc", in_namespace, host};
}

void Manifest::report_unused_objects(JobImport& import) const {
  for (std::size_t index = 0; index < objects_.size(); ++index) {
    if (index == job_index_ || used_.contains(index)) continue;
    const auto& object = objects_[index];
    import.job.notices.ignored(fmt::format("{}: the {} {} is not created{}", object.location(), kind_in(object),
                                           object.value()["metadata"]["name"].text(),
                                           import.is_at_home() ? "; if the job needs it, create it with kubectl" : ""));
  }
}

bool goes_to_cluster(const NativeRequest& request) {
  return !request.destination || supports(request.destination->capabilities, Feature::role_overlays);
}

Fields metadata_fields(const Field& metadata) {
  // The server sets these, so they say nothing of what is to run.
  static const Strings kServerKeys{
      "uid",           "resourceVersion", "generation",        "creationTimestamp",
      "managedFields", "selfLink",        "deletionTimestamp", "deletionGracePeriodSeconds"};
  Strings keys{"name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences"};
  append(keys, kServerKeys);
  auto fields = native_fields(metadata, keys);
  for (const auto& key : kServerKeys) fields.pass_over(key);
  return fields;
}

bool is_bookkeeping(const Field& label_or_annotation) {
  const auto& key = label_or_annotation.key();
  // train keeps Istio out of every pod itself.
  if (key == "sidecar.istio.io/inject") return label_or_annotation.value().text() == "false";
  static const Strings kKeys{"controller-uid",
                             "job-name",
                             "batch.kubernetes.io/controller-uid",
                             "batch.kubernetes.io/job-name",
                             "batch.kubernetes.io/job-tracking",
                             "kubectl.kubernetes.io/last-applied-configuration",
                             kMainContainer};
  return contains(kKeys, key);
}

}  // namespace train::k8s
