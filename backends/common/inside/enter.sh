# shellcheck shell=sh
# Runs in a replica's container, and becomes a command that has the folder and the variables of the program.
#
#   enter.sh WORK-FOLDER REPORT-FILE ROWS COLUMNS [NAME=VALUE]... -- [COMMAND]...
#
# WORK-FOLDER is the launcher's, or empty if there is none. ROWS and COLUMNS are empty without a terminal.
# Before the command starts, it prints the line that start_report.hpp describes, to REPORT-FILE if that is set.
#
# It runs under dash, bash and busybox, and needs only tr. Its own variables start with te_, so that they do not collide
# with the program's. No variable's value is put on a command line, where other processes could read it.

# Sets te_parent and te_start_time. https://man7.org/linux/man-pages/man5/proc_pid_stat.5.html
te_read_stat() {
  read -r te_stat <"/proc/$1/stat" || return
  # shellcheck disable=SC2086 # one argument for each field after the program's name
  set -- ${te_stat##*) }
  te_parent=$2
  te_start_time=${20}
}

# te_find_oldest TEST /proc/PID/environ...
# Sets te_oldest to the oldest of those processes for which TEST succeeds, or fails.
# TEST finds te_parent set for that process.
# It leaves out this script, and process 1, which is never the program of a launcher.
te_find_oldest() {
  te_oldest=
  te_test=$1
  shift
  for te_process; do
    te_process=${te_process#/proc/}
    te_process=${te_process%/environ}
    case $te_process in 1 | "${$}") continue ;; esac
    te_read_stat "$te_process" || continue
    te_candidate_start=$te_start_time
    if [ -n "$te_oldest" ]; then
      if [ "$te_candidate_start" -gt "$te_oldest_start" ]; then continue; fi
      if [ "$te_candidate_start" = "$te_oldest_start" ] && [ "$te_process" -gt "$te_oldest" ]; then continue; fi
    fi
    "$te_test" "$te_process" || continue
    te_oldest=$te_process
    te_oldest_start=$te_candidate_start
  done
  [ -n "$te_oldest" ]
}

# Containers may share their processes, but never their mounts.
te_is_in_container() {
  # shellcheck disable=SC3013 # every shell has -ef
  [ "/proc/$1/ns/mnt" -ef /proc/self/ns/mnt ]
}

# Sets te_variables to those that a process was started with. A shell cannot hold the NUL that ends each of them, so
# that becomes a byte that is in no UTF-8 text.
te_read_variables() { te_variables=$(tr '\000' '\377' <"/proc/$1/environ"); }

te_has_variable() {
  case $te_separator$te_variables in
    *"$te_separator$1="*) return 0 ;;
    *) return 1 ;;
  esac
}

# Whether it is the container's first process, or descends from that. Commands like this one do not.
te_is_of_replica() {
  if [ "$1" = "$te_first" ]; then return; fi
  while [ "$te_parent" != "$te_first" ]; do te_read_stat "$te_parent" || return; done
}

# Before the program has started, a step such as pip counts. The launcher marks what works beside the program.
te_is_program() {
  te_is_of_replica "$1" && te_read_variables "$1" || return
  te_has_variable TRAIN_RANK && ! te_has_variable TRAIN_HELPER && te_wanted=$te_variables
}

# The container runtime always sets HOME.
te_has_erased_variables() { te_is_of_replica "$1" && te_read_variables "$1" && ! te_has_variable HOME; }

# Sets te_program, and te_wanted to its variables. Fails if those cannot be read.
te_find_program() {
  te_first=1
  if ! te_is_in_container 1 && te_find_oldest te_is_in_container /proc/[0-9]*/environ; then te_first=$te_oldest; fi

  if [ -z "$te_work" ]; then
    te_program=$te_first
    te_read_variables "$te_program" && te_has_variable HOME && te_wanted=$te_variables
    return
  fi

  # Between two steps of the preparation there is, for a moment, no process that has the variables.
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    # One grep is much faster than a look at each of the launcher's own processes. 127 means that there is no grep.
    te_candidates=$(grep -l TRAIN_RANK= /proc/[0-9]*/environ)
    if [ $? = 127 ]; then te_candidates='/proc/[0-9]*/environ'; fi
    # shellcheck disable=SC2086 # one argument for each file
    if te_find_oldest te_is_program $te_candidates; then
      te_program=$te_oldest
      return
    fi
    sleep 0.1 || break
  done
  if te_find_oldest te_has_erased_variables /proc/[0-9]*/environ; then te_program=$te_oldest; fi
  return 1
}

te_is_name() {
  case $1 in
    '' | [0-9]* | *[!A-Za-z0-9_]* | IFS) return 1 ;;
  esac
}

# Takes te_wanted in place of the container's. With `command`, a read-only variable does not end the shell.
te_adopt_variables() {
  te_read_variables "${$}"
  set -f
  IFS=$te_separator
  for te_variable in $te_variables; do
    if te_is_name "${te_variable%%=*}"; then command unset "${te_variable%%=*}"; fi
  done
  for te_variable in $te_wanted; do
    if te_is_name "${te_variable%%=*}"; then command export "${te_variable?}"; fi
  done
  unset IFS
}

te_enter_program() {
  # In another locale, bash does not take the separator for a character.
  te_locale=$LC_ALL
  LC_ALL=C
  te_separator=$(printf '\377')
  if te_find_program; then
    te_adopt_variables
  else
    LC_ALL=$te_locale
    # With no launcher, the container's own variables are those that the program was given.
    if [ -n "$te_work" ]; then te_report="$te_report no-variables"; fi
  fi
  cd -P "/proc/${te_program:-0}/cwd" || cd "${te_work:-.}/code" || true
}

te_work=$1
te_report_file=$2
te_program=
te_report=
# The terminal's size is also sent in a message, which may arrive after the command has asked for it.
if [ -n "$3" ]; then stty rows "$3" cols "$4" 2>/dev/null; fi
shift 4

te_enter_program 2>/dev/null
while [ "$1" != -- ]; do
  export "${1?}"
  shift
done
shift

if [ $# = 0 ]; then
  # A start-up file could put another Python in front of the program's.
  if command -v bash >/dev/null; then set -- bash --norc; else set -- /bin/sh; fi
fi
case $1 in
  */*) [ -e "$1" ] ;;
  *) command -v -- "$1" >/dev/null 2>&1 ;;
esac || te_report="$te_report no-command"

te_report="train-exec ${$}$te_report"
if [ -n "$te_report_file" ]; then echo "$te_report" >"$te_report_file"; else echo "$te_report"; fi
case $te_report in *no-command) exit 127 ;; esac
exec "$@"
