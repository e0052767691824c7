#include "backends/common/kubernetes/service/create.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/client/lookup.hpp"
#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/objects.hpp"
#include "backends/common/kubernetes/render/transfers.hpp"
#include "backends/common/kubernetes/service/success_policy.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"
#include "core/document/yaml.hpp"

namespace train::k8s {
namespace {

// For an owned object whose name is still held by a leftover of an earlier job.
constexpr int kMaxCreateAttempts = 50;
constexpr Milliseconds kPauseAfterDelete{20};

Error name_taken_error(const Value& object) {
  return {ErrorKind::rejected,
          fmt::format("the {} {} exists, and is not part of this job", object["kind"].text(), name_of_object(object)),
          "choose another name for the job"};
}

// Throws, with the manifest, if only an administrator may create it.
void create_shared_object(Api& api, const Value& object) {
  const auto& kind = kind_of(object);
  const auto& name = name_of_object(object);
  const auto lookup = look_up_object(api, kind, name, /*metadata_only=*/true);
  if (lookup.found()) return;

  auto& reporter = api.context().reporter;
  try {
    const auto created = api.create(kind, object);
    const bool goes_with_search = !label(object, kSearchLabel).empty();
    if (created && !goes_with_search)
      reporter.note(fmt::format("created the {} {}, which stays when the job is deleted", kind.name, name));
  } catch (const ApiError& error) {
    if (error.status() != 403) throw;
    const auto fix = "have an administrator create:\n" + trim(to_yaml(object));

    // Users can rarely read cluster-wide objects, so an administrator may well have created this one already.
    const bool may_exist = lookup.forbidden() && !kind.namespaced;
    if (!may_exist) throw Error(error.kind(), error.what(), fix);
    reporter.warn(fmt::format("you may not check that the {} {} exists; if it does not, {}", kind.name, name, fix));
  }
}

bool owner_still_exists(Api& api, const Value& owner_reference) {
  const auto* kind = find_kind(owner_reference["kind"].text());
  if (!kind) return false;
  const auto owner = api.get(*kind, owner_reference["name"].text(), /*metadata_only=*/true);
  return owner && uid_of(*owner) == owner_reference["uid"].text();
}

bool is_instance_config_map(const Value& object) {
  return kind_of(object) == kConfigMap && name_of_object(object) == label(object, kJobLabel) + kInstanceSuffix;
}

bool is_grants_secret(const Value& object) {
  return kind_of(object) == kSecret && name_of_object(object) == label(object, kJobLabel) + kGrantsSuffix;
}

// `existing` has the name of an object that `job` needs. True if the job can use it, and false if it is a leftover of
// an earlier job with the same name. Throws if it belongs to someone else.
bool can_reuse(Api& api, const Value& existing, const Value& job) {
  const auto& owner = existing["metadata"]["ownerReferences"].first();
  if (owner["uid"].text() == uid_of(job)) return true;
  if (!has_labels_of_job(existing, job)) throw name_taken_error(existing);

  // With no owner, it came from `kubectl create` of a dry run. A Service is the same each time and the code's ConfigMap
  // is named by its content, but a Secret may hold other values.
  if (owner.is_null()) return kind_of(existing) != kSecret && !is_instance_config_map(existing);

  if (owner_still_exists(api, owner)) throw name_taken_error(existing);
  return false;
}

// With `renews`, one that the job has already is replaced.
void create_owned_object(Api& api, const Value& job, Value object, bool renews) {
  const auto& kind = kind_of(object);
  object.slot("metadata").set("ownerReferences", List(1, reference_to_owner(job)));

  for (int attempt = 0; attempt < kMaxCreateAttempts; ++attempt) {
    const auto created = api.create(kind, object);
    if (created) return;

    const auto existing = api.get(kind, name_of_object(object), /*metadata_only=*/true);
    if (!existing) continue;  // the garbage collector has just deleted it
    // One that is there after the first attempt is from a submit beside ours, and as new.
    const bool replaces = renews && attempt == 0;
    if (can_reuse(api, *existing, job) && !replaces) return;

    api.remove(kind, *existing);
    api.context().clock.sleep(kPauseAfterDelete);
  }
  throw name_taken_error(object);
}

void create_grants_secret(Api& api, const Value& job, const Value& secret, bool renews) {
  // A grant for logs is empty if the user could not sign it. It must not take the place of a good one.
  const auto is_empty = [](const auto& grant) { return grant.second.empty(); };
  const bool lacks_grant = std::ranges::any_of(secret["stringData"].members(), is_empty);
  const bool is_optional = annotation(secret, kOptionalAnnotation) == "true";
  if (is_optional && lacks_grant) return;

  try {
    create_owned_object(api, job, secret, renews && !lacks_grant);
  } catch (const Error& error) {
    if (!is_optional || error.kind() != ErrorKind::rejected) throw;
    api.context().reporter.note(fmt::format("logs are not kept: {}", error.what()));
  }
}

// A pod may start before its job's objects are created, and must not then read the UID or grants of an earlier job.
void remove_leftovers(Api& api, const Plan& plan) {
  for (const auto* objects : {&plan.secrets, &plan.owned}) {
    for (const auto& object : *objects) {
      if (!is_instance_config_map(object) && !is_grants_secret(object)) continue;
      const auto& kind = kind_of(object);
      const auto existing = look_up_object(api, kind, name_of_object(object), /*metadata_only=*/true);
      if (!existing.found() || !has_labels_of_job(existing.object, plan.body)) continue;

      const auto& owner = existing.object["metadata"]["ownerReferences"].first();
      if (!owner_still_exists(api, owner)) api.remove(kind, existing.object);
    }
  }
}

void check_name_holder(Api& api, const Value& body, const std::string& job_name) {
  const auto holder = api.get(kind_of(body), name_of_object(body), /*metadata_only=*/true);
  if (!holder) return;
  const bool is_same_job = is_our_job(*holder) && annotation(*holder, kNameAnnotation) == job_name;
  if (!is_same_job) throw name_taken_error(*holder);
}

// The commands of all containers, however deep a kind of job keeps its pod templates.
void collect_commands(const Value& value, List& commands) {
  if (value.has("command")) commands.push_back(value["command"]);
  for (const auto& item : value.items()) collect_commands(item, commands);
  for (const auto& [key, member] : value.members()) collect_commands(member, commands);
}

bool starts_pods_alike(const Value& job, const Value& other) {
  List commands;
  List other_commands;
  collect_commands(job["spec"], commands);
  collect_commands(other["spec"], other_commands);
  return std::ranges::is_permutation(commands, other_commands);
}

// The name by which `job` expects the Plan's `object`. Nothing if the job has no use for it.
std::optional<std::string> name_that_job_expects(const Value& job, const Plan& plan, const Value& object) {
  const auto listed = split(annotation(job, kObjectsAnnotation), ",");
  const auto& name = name_of_object(object);
  if (contains(listed, kind_and_name(object))) return name;

  // A ConfigMap's name is JOB-code-HASH-PART, and the hash covers the launcher's text, which changes between releases.
  // Our launcher can serve another release's job if it is started with the same options.
  if (kind_of(object) != kConfigMap || !starts_pods_alike(job, plan.body)) return std::nullopt;
  const auto part = name.substr(name.rfind('-'));
  for (const auto& entry : listed) {
    const auto [kind, listed_name] = cut(entry, "/");
    if (kind == kConfigMap.name && listed_name.ends_with(part)) return listed_name;
  }
  return std::nullopt;
}

void create_listed_objects(Api& api, const Value& job, const Plan& plan, bool renews_grants) {
  // Secrets come first, so that a pod which waits for a ConfigMap also finds an optional Secret.
  for (const auto* objects : {&plan.secrets, &plan.owned}) {
    for (auto object : *objects) {
      const auto name = name_that_job_expects(job, plan, object);
      if (!name) continue;
      object.slot("metadata").set("name", *name);
      if (is_instance_config_map(object)) object.slot("data").set(kInstanceKey, uid_of(job));

      if (is_grants_secret(object)) {
        create_grants_secret(api, job, object, renews_grants);
      } else {
        create_owned_object(api, job, std::move(object), /*renews=*/false);
      }
    }
  }
}

}  // namespace

void create_shared_objects(Api& api, const Plan& plan, std::set<std::string>& done) {
  for (const auto& object : plan.shared) {
    if (done.insert(kind_and_name(object)).second) create_shared_object(api, object);
  }
}

std::optional<Value> create_job(Api& api, const std::string& job_name, const Plan& plan) {
  remove_leftovers(api, plan);

  // The job comes before its other objects, so that it owns them from the start and none can be left behind.
  const auto& kind = kind_of(plan.body);
  auto job = create_with_success_policy(api, plan.body);
  if (!job) {
    check_name_holder(api, plan.body, job_name);
    return std::nullopt;
  }

  try {
    create_listed_objects(api, *job, plan, /*renews_grants=*/false);
  } catch (const Error& error) {
    // A refusal is final. After any other error, running the same command again finishes the submit.
    if (error.kind() == ErrorKind::rejected) api.remove(kind, *job);
    throw;
  }
  return job;
}

void create_owned_objects(Api& api, const Value& job, const Plan& plan) {
  create_listed_objects(api, job, plan, /*renews_grants=*/true);
}

}  // namespace train::k8s
