# shellcheck shell=sh

# tl_collect PROGRAM [ARGUMENT]...
# Becomes the program, under collect.py. Returns if there is no Python for that.
tl_collect() {
  for tl_collector in "$tl_python" python3 ''; do
    if [ -z "$tl_collector" ]; then
      if [ -n "$tl_metrics_dirs" ]; then tl_say "--metrics-dir has no effect: it needs Python 3, and a temporary folder"; fi
      export CLOUD_ML_HP_METRIC_FILE="${CLOUD_ML_HP_METRIC_FILE:-/dev/stdout}"
    elif "$tl_collector" -I -S -c 'import tempfile; tempfile.gettempdir()' 2>/dev/null; then
      exec "$tl_collector" -I -S -c "$(cat parts/collect.py)" "$tl_metrics_dirs$TRAIN_JOB_DIR" ${tl_runs_python:+"$tl_python"} "$@"
    fi
  done
}
