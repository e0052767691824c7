# shellcheck shell=bash
# Runs on a replica's node, as a step of its job.
#
#   inside.sh TASK enter [NAME=VALUE]... -- [COMMAND]...   becomes a command with the program's folder and variables
#   inside.sh TASK measure GPU-QUERY...                    prints the replica's use of the CPU, memory and GPUs
#   inside.sh TASK connect PORT MARK                       prints MARK, and then relays a connection to that port
#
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

enter() {
  for _ in {1..10}; do
    program=$(find_program) && [[ -n $program ]] && break
    sleep 0.1
  done
  if [[ -n $program ]] && cd -P "/proc/$program/cwd"; then
    while IFS= read -r -d '' variable; do
      [[ $variable == SLURM_* || $variable == TRAIN_TASK=* ]] || export "${variable?}" 2>/dev/null
    done <"/proc/$program/environ"
  else
    echo "train: the program's folder and variables cannot be read, so the command runs without them" >&2
  fi
  while [[ $1 != -- ]]; do export "${1?}" && shift; done
  shift
  # A start-up file could put another Python in front of the program's.
  (($#)) || set -- bash --norc
  exec "$@"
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
  cat <&0 >&3 &
  exec cat <&3
}

"$action" "$@"
