#pragma once

#include <string>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

// The top-level objects of a job, with the labels and annotations by which train finds them again.
namespace train::k8s {

// The user's labels and ours, for each of the job's objects and pods.
StringMap job_labels(const JobSpec& spec);

// An object of the job that has only its apiVersion, kind and metadata so far.
Value new_object(const Kind& kind, const std::string& name, const JobSpec& spec, const Settings& settings);

// Gives the pods of an Indexed Job their DNS names.
Value headless_service(const JobSpec& spec, const Settings& settings);

// "ConfigMap/a-code", as the job's annotation lists the objects that it owns.
std::string kind_and_name(const Value& object);

// The Job, JobSet or Kubeflow job itself, without its `spec`. `owned` has the `kind_and_name` of each owned object.
Value job_object(const Kind& kind, const Job& job, const Settings& settings, const Strings& owned,
                 const StringMap& extra_annotations);

// Adds a Secret that the job owns, and returns its index in `plan.secrets`.
std::size_t add_secret(Plan& plan, Value secret);
// Has a submit fill in one key of that Secret.
void reserve_secret_key(Plan& plan, std::size_t secret_index, const std::string& key, SecretLookup lookup);

}  // namespace train::k8s
