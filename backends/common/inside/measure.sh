# shellcheck shell=sh
# Runs in a replica's container, and prints its control group's files and its GPUs, each line after a label.
#
#   measure.sh CGROUP-MOUNT CGROUP-LIST GPU-QUERY...
#
# https://docs.kernel.org/admin-guide/cgroup-v2.html
# https://docs.kernel.org/admin-guide/cgroup-v1/memory.html

mount=$1
list=$2
shift 2
# The job may have variables of these names.
unset unified cpu memory

show() {
  for file; do
    [ -r "$file" ] || continue
    while read -r line; do printf '%s %s\n' "${file##*/}" "$line"; done <"$file"
  done
}

# own_folder HIERARCHY PATH
# Most containers see their own group at the top of a hierarchy. A privileged one sees all of the node's.
own_folder() { if [ -d "$1$2" ]; then folder=$1$2; else folder=$1; fi; }

while IFS=: read -r _ controllers path; do
  case ,$controllers, in
    ,,) own_folder "$mount" "$path" && unified=$folder ;;
    *,cpuacct,*) own_folder "$mount/cpuacct" "$path" && cpu=$folder ;;
    *,memory,*) own_folder "$mount/memory" "$path" && memory=$folder ;;
  esac
done <"$list"

show /proc/uptime "$unified/cpu.stat" "$cpu/cpuacct.usage"
sleep 1
show /proc/uptime "$unified/cpu.stat" "$cpu/cpuacct.usage"
show "$unified/memory.current" "$unified/memory.max" "$unified/memory.stat"
show "$memory/memory.usage_in_bytes" "$memory/memory.limit_in_bytes" "$memory/memory.stat"

# Last, so that its own work is not measured, and the rest has arrived if it hangs.
if command -v "$1" >/dev/null; then
  echo gpus
  "$@" 2>&1
fi
exit 0
