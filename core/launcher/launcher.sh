#!/bin/sh
# Prepares one replica of a train job and becomes its program.
#
#   launcher.sh [--OPTION VALUE]... -- PROGRAM [ARGUMENT]...
#
# It runs under dash, bash and busybox, as any user. Its variables start with tl_, so that
# they cannot overwrite the job's.

tl_say() { printf 'train: %s\n' "$*" >&2; }
tl_fail() { tl_say "$@"; exit 125; }

tl_newline='
'
tl_roles=chief:1 tl_rank=0 tl_hosts='' tl_port=29500 tl_framework=none tl_chief=chief tl_keep=''
tl_python=python3 tl_work='' tl_code='' tl_digest='' tl_packages='' tl_requirements='' tl_setup=''
tl_from='' tl_fetches='' tl_moves='' tl_texts='' tl_report='' tl_reuse='' tl_turn=0 tl_placed=''
while [ "$1" != -- ]; do
  case $1 in
    --roles) tl_roles=$2 ;;               # chief:1,worker:2
    --rank) tl_rank=$((tl_rank + $2)) ;;  # repeats add up
    --hosts) tl_hosts=$2 ;;               # HOST:PORT,... in rank order; the first alone unless TF_CONFIG is set
    --port) tl_port=$2 ;;                 # where the ranks meet on the first host
    --framework) tl_framework=$2 ;;
    --tf-chief) tl_chief=$2 ;;
    --keep) tl_keep="$tl_keep $2 " ;;     # a variable that the user set
    --place) tl_placed=$2 ;;              # tf-config: the rank and hosts are in the service's TF_CONFIG
    --report) tl_report=$2 ;;             # words that start a last line, which gives a failure's exit code
    --reuse) tl_reuse=$2 ;;               # a file that says where an earlier run has prepared everything
    --turn) tl_turn=$2 ;;                 # a process's number on its node; all but 0 wait for that file
    --python) tl_python=$2 ;;
    --work) tl_work=$2 ;;                 # a folder for this replica; a temporary one by default
    --code) tl_code=$2 ;;                 # the archive's source, or the common start of its parts' names
    --from) tl_from=$2 ;;                 # the next fetch's source: a path, or env:NAME for a URL in that variable
    --fetch) tl_fetches=$tl_fetches$tl_from$tl_newline$2$tl_newline ;;
    --text) tl_texts=$tl_texts$2$tl_newline ;;  # a file in which mounts' paths are moved
    --move) tl_moves=$tl_moves$2$tl_newline ;;  # PATH=WHERE IT REALLY IS
    --digest) tl_digest=$2 ;;
    --package) tl_packages=$tl_packages$2$tl_newline ;;
    --requirements) tl_requirements=$2 ;;
    --setup) tl_setup=$2 ;;
    *) tl_fail "the launcher has no option '$1'" ;;
  esac
  shift 2
done
shift

tl_provide() {
  case $tl_keep in *" $1 "*) ;; *) export "$1=$2" ;; esac
}

tl_find_role() {
  tl_total=0
  tl_rest=$tl_roles,
  while [ -n "$tl_rest" ]; do
    tl_entry=${tl_rest%%,*} tl_rest=${tl_rest#*,}
    if [ $tl_rank -ge $tl_total ]; then
      export TRAIN_ROLE="${tl_entry%:*}" TRAIN_INDEX=$((tl_rank - tl_total))
    fi
    tl_total=$((tl_total + ${tl_entry#*:}))
  done
  export TRAIN_RANK=$tl_rank TRAIN_WORLD_SIZE=$tl_total
}

tl_set_tf_config() {
  tl_cluster='' tl_task=$TRAIN_ROLE
  [ "$tl_task" != chief ] || tl_task=$tl_chief
  # shellcheck disable=SC2046 # one word per host
  set -- $(IFS=,; for tl_host in $tl_hosts; do echo "$tl_host"; done)
  for tl_entry in $(IFS=,; for tl_role in $tl_roles; do echo "$tl_role"; done); do
    tl_name=${tl_entry%:*} tl_count=${tl_entry#*:} tl_list=''
    [ "$tl_name" != evaluator ] || break # an evaluator is no part of the cluster
    [ "$tl_name" != chief ] || tl_name=$tl_chief
    while [ "$tl_count" -gt 0 ]; do
      tl_list="$tl_list${tl_list:+,}\"$1\"" tl_count=$((tl_count - 1))
      shift
    done
    tl_cluster="$tl_cluster${tl_cluster:+,}\"$tl_name\":[$tl_list]"
  done
  tl_task="{\"type\":\"$tl_task\",\"index\":$TRAIN_INDEX}"
  tl_provide TF_CONFIG "{\"cluster\":{$tl_cluster},\"task\":$tl_task,\"environment\":\"cloud\"}"
}

# The hosts of one task type, each followed by a comma.
tl_hosts_of() {
  case $tl_config in *"\"$1\":[\""*)
    tl_list=${tl_config#*"\"$1\":["}
    echo "${tl_list%%]*}," | tr -d '"'
  esac
}

tl_read_tf_config() {
  tl_config=$(printf %s "${TF_CONFIG:-}" | tr -d ' \t\n')
  case $tl_config in *'"task":'*) ;; *) tl_fail "the service has set no TF_CONFIG" ;; esac
  tl_task=${tl_config#*'"task":'}
  tl_type=${tl_task#*'"type":"'} tl_index=${tl_task#*'"index":'} tl_hosts='' tl_port=${MASTER_PORT:-$tl_port}
  for tl_name in chief master worker ps evaluator; do
    if [ "$tl_name" = "${tl_type%%\"*}" ]; then
      tl_rank=$(($(printf %s "$tl_hosts" | tr -cd , | wc -c) + ${tl_index%%[,\}]*}))
    fi
    tl_hosts=$tl_hosts$(tl_hosts_of $tl_name)
  done
}

tl_set_variables() {
  if [ -n "$tl_placed" ]; then tl_read_tf_config; fi
  tl_find_role
  tl_first=${tl_hosts%%,*}
  tl_first=${tl_first%:*}
  case $tl_framework in none | tensorflow) tl_set_tf_config ;; esac
  case $tl_framework in none | pytorch | xgboost)
    tl_provide RANK $tl_rank
    tl_provide WORLD_SIZE $tl_total
    tl_provide MASTER_ADDR "$tl_first"
    tl_provide MASTER_PORT "$tl_port"
  esac
  case $tl_framework in pytorch)
    tl_provide PET_NODE_RANK $tl_rank
    tl_provide PET_NNODES $tl_total
    tl_provide PET_MASTER_ADDR "$MASTER_ADDR"
    tl_provide PET_MASTER_PORT "$MASTER_PORT"
  esac
  case $tl_framework in jax)
    tl_provide JAX_PROCESS_ID $tl_rank
    tl_provide JAX_NUM_PROCESSES $tl_total
    tl_provide JAX_COORDINATOR_ADDRESS "$tl_first:$tl_port"
  esac
}

tl_make_work_folder() {
  if [ -z "$tl_work" ]; then
    tl_work=$(mktemp -d "${TMPDIR:-/tmp}/train-XXXXXX") || tl_fail "cannot make a working directory"
  fi
  rm -rf "$tl_work/code" "$tl_work/python"
  mkdir -p "$tl_work/code" || tl_fail "cannot write to $tl_work"
}

# A signed URL is a secret, so it reaches the downloader by a variable or a pipe.
tl_download() {
  if command -v "$tl_python" >/dev/null; then
    TRAIN_LINK=$1 "$tl_python" -c 'import os, sys
try: from urllib.request import urlopen
except ImportError: from urllib2 import urlopen
try:
    reply, size = urlopen(os.environ["TRAIN_LINK"], timeout=60), 0
    with open(sys.argv[1], "wb") as file:
        for piece in iter(lambda: reply.read(1 << 20), b""): size += len(piece); file.write(piece)
    if size < int(reply.headers.get("Content-Length", 0)): sys.exit("the download was cut short")
except IOError as error: sys.exit(str(error))' "$2"
  elif command -v curl >/dev/null; then
    printf 'url = "%s"\n' "$1" | curl --config - --fail --silent --show-error --location --output "$2"
  else
    printf '%s\n' "$1" | wget -q -i - -O "$2"
  fi
}

tl_get() {
  case $1 in
    env:*)
      eval 'tl_link=$'"${1#env:}; unset ${1#env:}"
      for tl_pause in 1 2 4 8; do
        # shellcheck disable=SC2154 # the eval sets it
        tl_download "$tl_link" "$2" && return
        sleep $tl_pause
      done
      tl_fail "cannot download ${tl_link%%\?*}; that takes Python, curl or GNU wget, and a link that has not expired"
      ;;
    *.) cat "$1"* >"$2" ;;
    *) cat "$1" >"$2" ;;
  esac || tl_fail "cannot read $1"
}

tl_fetch_all() {
  cd "$tl_work/code" && mkdir -p .train/packages || exit 125
  while [ -n "$tl_fetches" ]; do
    tl_from=${tl_fetches%%"$tl_newline"*} tl_fetches=${tl_fetches#*"$tl_newline"}
    tl_get "$tl_from" "${tl_fetches%%"$tl_newline"*}"
    tl_fetches=${tl_fetches#*"$tl_newline"}
  done
}

# Some services choose where a mount lies only when the replica starts.
tl_move_paths() {
  while [ -n "$tl_texts" ]; do
    tl_text=./${tl_texts%%"$tl_newline"*} tl_texts=${tl_texts#*"$tl_newline"}
    TRAIN_MOVES=$tl_moves awk 'BEGIN { count = split(ENVIRON["TRAIN_MOVES"], moves, "\n") }
      { for (n = 1; n < count; n++) {
          cut = index(moves[n], "="); old = substr(moves[n], 1, cut - 1); done = ""; rest = $0
          while (at = index(rest, old)) {
            whole = substr(done substr(rest, 1, at - 1), length(done) + at - 1) !~ /^[A-Za-z0-9_.\/-]$/ &&
              substr(rest, at + length(old), 1) !~ /[A-Za-z0-9_.-]/
            done = done substr(rest, 1, at - 1) (whole ? substr(moves[n], cut + 1) : old)
            rest = substr(rest, at + length(old))
          }
          $0 = done rest
        }
        print }' "$tl_text" >"$tl_work/moved" && cat "$tl_work/moved" >"$tl_text" || exit 125
  done
}

tl_unpack() {
  tl_archive=$tl_work/code.tar.gz
  tl_get "$tl_code" "$tl_archive"
  if command -v sha256sum >/dev/null; then
    tl_sum=$(sha256sum <"$tl_archive")
    [ "${tl_sum%% *}" = "$tl_digest" ] || tl_fail "the code is damaged: its SHA-256 is not $tl_digest"
  fi
  cd "$tl_work/code" || exit 125
  tar -xzof "$tl_archive" || tl_fail "cannot unpack the code; the image needs tar and gzip"
  rm -f "$tl_archive"
  export PYTHONPATH="$PWD${PYTHONPATH:+:$PYTHONPATH}"
}

# A virtual environment that also sees the packages of the Python it came from. pip then reuses
# those, and can neither change nor remove them.
tl_make_prefix() {
  tl_prefix=$tl_work/python
  if "$tl_python" -m venv --without-pip --system-site-packages "$tl_prefix" 2>/dev/null; then
    tl_site=$("$tl_prefix/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
    "$tl_python" -c 'import sys
print("import site; list(map(site.addsitedir, %s))" % ascii([p for p in sys.path if p.endswith("-packages")]))' \
      >"$tl_site/train-parent.pth"
    tl_python=$tl_prefix/bin/python tl_user=false
  else # Python 2
    export PYTHONUSERBASE="$tl_prefix"
    tl_site=$("$tl_python" -m site --user-site) tl_user=true
  fi
  export PATH="$tl_prefix/bin:$PATH"
}

tl_pip() {
  PIP_USER=$tl_user PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_INPUT=1 PIP_RETRIES=${PIP_RETRIES:-1} \
    PIP_FIND_LINKS="$tl_links" "$tl_python" -m pip install --quiet --no-cache-dir "$@"
}

# An isolated build downloads its own setuptools, which fails where there is no network.
tl_install() {
  tl_say "installing $*"
  if [ -z "$tl_offline" ] && tl_pip "$@" >"$tl_work/pip.log" 2>&1; then return; fi
  if tl_pip --no-build-isolation "$@"; then
    tl_offline=1
  else
    if [ -n "$tl_offline" ]; then tl_pip "$@" && return; else cat "$tl_work/pip.log" >&2; fi
    tl_fail "pip could not install $*"
  fi
}

tl_install_all() {
  tl_offline='' tl_links=${PIP_FIND_LINKS:-}
  [ ! -d .train/packages ] || tl_links=".train/packages $tl_links"
  [ -z "$tl_requirements" ] || tl_install -r "$tl_requirements"
  while [ -n "$tl_packages" ]; do
    tl_package=${tl_packages%%"$tl_newline"*} tl_packages=${tl_packages#*"$tl_newline"}
    # pip would skip a wheel whose version the image already has.
    case $tl_package in *.whl) tl_pip --ignore-installed --no-deps "$tl_package" ;; esac
    tl_install "$tl_package"
  done
}

tl_prepare() {
  if [ -n "$tl_code$tl_packages$tl_setup" ]; then tl_make_work_folder; fi
  if [ -n "$tl_code" ]; then tl_unpack; fi
  if [ -n "$tl_fetches" ]; then tl_fetch_all; fi
  if [ -n "$tl_moves" ]; then tl_move_paths; fi
  if [ -n "$tl_packages$tl_requirements$tl_runs_python" ] && ! command -v "$tl_python" >/dev/null; then
    tl_fail "cannot find Python: there is no $tl_python here"
  fi
  if [ -n "$tl_packages$tl_requirements$tl_setup" ] && command -v "$tl_python" >/dev/null; then
    tl_make_prefix
  fi
  if [ -n "$tl_setup" ]; then /bin/sh -ec "$tl_setup" || tl_fail "--setup exited with code $?"; fi
  if [ -n "$tl_packages$tl_requirements" ]; then
    tl_install_all
    # For tools such as torchrun, whose first line names the image's own Python.
    export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$tl_site"
  fi
}

tl_prepare_once() {
  while [ "$tl_turn" != 0 ] && [ ! -f "$tl_reuse" ]; do sleep 1; done
  if [ ! -f "$tl_reuse" ]; then
    tl_prepare
    printf '%s\n' "$PWD" "$tl_python" "$PATH" "${PYTHONPATH:-}" >"$tl_work/ready" && mv "$tl_work/ready" "$tl_reuse"
    return
  fi
  { read -r tl_folder; read -r tl_python; read -r PATH; read -r PYTHONPATH; } <"$tl_reuse"
  export PYTHONPATH
  cd "$tl_folder" || exit 125
}

tl_run() {
  set -f
  tl_set_variables
  set +f
  tl_runs_python=
  [ "$1" != "$tl_python" ] || tl_runs_python=1
  if [ "$tl_python" = python3 ] && ! command -v python3 >/dev/null; then tl_python=python; fi
  if [ -n "$tl_reuse" ]; then tl_prepare_once; else tl_prepare; fi
  if [ -n "$tl_runs_python" ]; then
    shift
    set -- "$tl_python" "$@"
  fi
  exec "$@"
}

# Process 1 gets no default signal handling, so Python would ignore SIGTERM there. In that case, and to report an
# exit code, stay behind as a small init.
[ ${$} = 1 ] || [ -n "$tl_report" ] || tl_run "$@"
tl_stopping=
tl_run "$@" &
tl_child=$!
trap 'tl_stopping=1; kill -s TERM $tl_child 2>/dev/null' TERM INT
trap 'kill -s HUP $tl_child' HUP
trap 'kill -s USR1 $tl_child' USR1
trap 'kill -s USR2 $tl_child' USR2
# A signal ends the wait early; only the child's own end counts.
while wait $tl_child; tl_status=$?; [ $tl_status -gt 128 ] && kill -0 $tl_child 2>/dev/null; do :; done
if [ $tl_status -gt 128 ]; then
  wait $tl_child 2>/dev/null
  tl_again=$?
  [ $tl_again = 127 ] || tl_status=$tl_again
fi
if [ -n "$tl_report" ] && [ $tl_status != 0 ] && [ -z "$tl_stopping" ]; then tl_say "$tl_report $tl_status"; fi
# A program that saves and exits 0 when it is evicted has not finished, and must be started again.
if [ -n "$tl_stopping" ] && [ $tl_status = 0 ]; then tl_status=143; fi
# A shell dies without passing the signal on. Give its children their chance to save.
if [ ${$} = 1 ] && [ -n "$tl_stopping" ] && kill -TERM -1 2>/dev/null; then
  while kill -0 -1 2>/dev/null; do sleep 0.1 2>/dev/null || sleep 1; done
fi
exit $tl_status
