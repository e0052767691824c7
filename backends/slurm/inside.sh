# shellcheck shell=bash
# Runs on a replica's node, as a step of its job.
#
#   inside.sh TASK enter REPORT [NAME=VALUE]... -- [COMMAND]...   runs it with the program's folder and variables
#   inside.sh TASK measure GPU-QUERY...                           prints the replica's use of the CPU, memory and GPUs
#   inside.sh TASK connect PORT MARK                              prints MARK, and relays a connection to that port
#
# The file REPORT gains the line of start_report.hpp, and at the end "exit CODE".
# TASK is the value of TRAIN_TASK in the replica's processes. No variable's value is put on a command line.

task=$1 action=$2
shift 2

processes() { grep -lszxF "TRAIN_TASK=$task" /proc/[0-9]*/environ | cut -d / -f 3; }

# Sets `fields` to those after the program's name. https://man7.org/linux/man-pages/man5/proc_pid_stat.5.html
read_stat() { read -r line <"/proc/$1/stat" && read -ra fields <<<"${line##*) }"; } 2>/dev/null

# The oldest that has been told its rank, and is not one of the launcher's helpers.
find_program() {
  for process in $(processes); do
    grep -qsz ^TRAIN_RANK= "/proc/$process/environ" && ! grep -qsz ^TRAIN_HELPER= "/proc/$process/environ" &&
      read_stat "$process" && echo "${fields[19]} $process"
  done | sort -n | sed 's/.* //; q'
}

enter_program() {
  for _ in {1..10}; do
    program=$(find_program) && [[ -n $program ]] && break
    sleep 0.1
  done
  if [[ -z $program ]] || ! cd -P "/proc/$program/cwd"; then
    cd "${task%/*}/work/${task##*/}/code" || true
    return 1
  fi
  while IFS= read -r -d '' variable; do
    [[ $variable == SLURM_* || $variable == TRAIN_TASK=* ]] || export "${variable?}"
  done <"/proc/$program/environ"
  return 0
} 2>/dev/null

has_command() { if [[ $1 == */* ]]; then [[ -e $1 ]]; else type -P -- "$1" >/dev/null; fi; }

enter() {
  local report=$1 findings=''
  shift
  enter_program || findings+=' no-variables'
  while [[ $1 != -- ]]; do export "${1?}" && shift; done
  shift
  # A start-up file could put another Python in front of the program's.
  (($#)) || set -- bash --norc
  has_command "$1" || findings+=' no-command'
  echo "train-exec $$$findings" >>"$report"
  [[ $findings != *no-command ]] || exit 0

  # srun would print an error of its own for any exit code but 0.
  trap : INT QUIT
  (exec -- "$@")
  echo "exit $?" >>"$report"
}

# Prints the time, the CPU ticks, and the resident pages.
sample() {
  local ticks=0 pages=0
  for process in $(processes); do
    read_stat "$process" && ((ticks += fields[11] + fields[12] + fields[13] + fields[14], pages += fields[21]))
  done
  echo "$(date +%s.%N) $ticks $pages"
}

measure() {
  echo "$(getconf CLK_TCK) $(getconf PAGESIZE) $(sample) $(sleep 1 && sample)"
  if command -v "$1" >/dev/null; then echo gpus && timeout 10 "$@" 2>&1; fi
  exit 0
}

connect() {
  exec 3<>"/dev/tcp/127.0.0.1/$1" || exit
  printf %s "$2"
  cat <&0 >&3 2>/dev/null &
  cat <&3
  kill "$!" 2>/dev/null
  exit 0
}

"$action" "$@"
