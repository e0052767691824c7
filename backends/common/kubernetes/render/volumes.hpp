#pragma once

#include "core/backend/plan.hpp"
#include "core/backend/setting.hpp"
#include "core/spec/job_spec.hpp"

namespace train::k8s {

// The CSI driver that mounts this kind of storage; empty where Kubernetes needs none.
std::string driver_for(Uri::Kind kind);
// Whether the job says how an Azure mount logs in.
bool has_azure_login(const JobSpec& spec, const SettingValues& settings);
// The Secret that holds an Azure mount's key; empty for a workload identity.
std::string key_secret(const Mount& mount, const JobSpec& spec, const SettingValues& settings);

// The claim that stands for a bucket, and what an administrator must create for it.
std::string s3_claim(const Uri& bucket);
std::string s3_manifest(const Uri& bucket, const std::string& name_space);
// A StorageClass and a claim for each --new-share.
List new_shares(const SettingValues& settings);

void add_mounts(Value& container, Value& pod_template, const std::vector<Mount>& mounts, const JobSpec& spec,
                const SettingValues& settings);

}  // namespace train::k8s
