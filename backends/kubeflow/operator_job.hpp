#pragma once

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/kubeflow/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

// Jobs for the Training Operator (--kubeflow-api v1).
// The schemas are in pkg/apis/kubeflow.org/v1 of https://github.com/kubeflow/trainer, at v1.9.
namespace train::kubeflow {

// What the operator expects of one kind of job.
struct OperatorSchema {
  const k8s::Kind* kind;
  const char* replica_specs_key;
  const char* container;
  int rendezvous_port;
};

OperatorSchema schema_for(Framework framework);
// TFJob, PyTorchJob, JAXJob or XGBoostJob.
const k8s::Kind& operator_kind(Framework framework);

Plan render_operator_job(const Job& job, const Settings& settings, const k8s::Facts& facts);

}  // namespace train::kubeflow
