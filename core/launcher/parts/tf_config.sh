# shellcheck shell=sh
# Builds TF_CONFIG or CLUSTER_SPEC from --roles and --hosts. cluster_json() in variables.cpp must give the same bytes.
# https://www.tensorflow.org/guide/distributed_training#setting_up_the_tf_config_environment_variable

# tl_task_type ROLE
tl_task_type() {
  case $1 in
    chief) echo "$tl_chiefs" ;;
    worker) echo "$tl_workers" ;;
    ps) echo "$tl_servers" ;;
    evaluator) echo "$tl_evaluators" ;;
  esac
}

# Prints TF_CONFIG.
tl_tf_config() { tl_cluster_json "$tl_chief_type" worker ps evaluator; }

# tl_cluster_json CHIEF WORKER PS EVALUATOR
# Prints the value, with those names for the roles. Call it in a subshell, because it changes how words are split.
tl_cluster_json() {
  tl_chiefs=$1 tl_workers=$2 tl_servers=$3 tl_evaluators=$4

  # Split at commas, and do not read an address such as [::1] as a file pattern.
  IFS=,
  set -f
  # shellcheck disable=SC2086 # one argument for each host
  set -- $tl_hosts

  # Each role takes its hosts from the front of the arguments.
  for tl_role in $tl_roles; do
    tl_type=$(tl_task_type "${tl_role%:*}")
    tl_count=${tl_role#*:}
    # Evaluators come last. They are not part of TensorFlow's cluster, so a service may not have named their hosts.
    if [ "$tl_type" = evaluator ] || [ -z "$1" ]; then break; fi

    tl_role_hosts=''
    while [ "$tl_count" -gt 0 ]; do
      tl_role_hosts="$tl_role_hosts,\"$1\""
      shift
      tl_count=$((tl_count - 1))
    done
    tl_cluster="$tl_cluster,\"$tl_type\":[${tl_role_hosts#,}]"
  done

  tl_type=$(tl_task_type "$TRAIN_ROLE")
  tl_index=$TRAIN_INDEX
  tl_index=$tl_index,\"trial\":\"$CLOUD_ML_TRIAL_ID\" # with trial
  printf '{"cluster":{%s},"task":{"type":"%s","index":%s},"environment":"cloud"}' "${tl_cluster#,}" "$tl_type" "$tl_index"
}
