# shellcheck shell=sh
# What runs in the pod that reaches a PVC. Its first process runs `keep`, and each connection from train runs `serve`.
# It needs only what busybox and GNU's tools have in common.
#
# TRAIN_VOLUME is where the PVC is mounted. TRAIN_STATE is a folder that holds:
#   connection-PID      for each `serve` that has had a request
#   unfinished-NAME     a link to each temporary file or folder on the volume
#   finished-NAME       that link, once the file has its final name

export LC_ALL=C
# The job may run as any user.
umask 0
block=262144
# The status of a request about an upload that this pod does not know.
unknown_upload=75

check_tools() {
  for tool in cat dd find md5sum mkdir mv ln readlink rm sleep stat tar; do
    command -v "$tool" >/dev/null && continue
    echo "it has no $tool" >&2
    return 127
  done
}

is_connected() {
  for marker in "$TRAIN_STATE"/connection-*; do
    kill -0 "${marker##*-}" 2>/dev/null && return
  done
  return 1
}

remove_unfinished() {
  # Nothing may write meanwhile. As PID 1, this reaches only the container's own processes.
  if [ $$ = 1 ]; then kill -KILL -1 2>/dev/null; fi
  for link in "$TRAIN_STATE"/unfinished-*; do
    if [ -e "$link" ]; then rm -rf "$(readlink "$link")"; fi
  done
}

# Returns when nobody has been connected for $1 seconds.
keep() {
  check_tools || exit
  trap 'remove_unfinished; exit 0' TERM
  # The first connection gets longer, because a busy cluster is slow to say that the pod has started.
  idle=-40
  while [ "$idle" -lt "$1" ]; do
    # A trap interrupts `wait`, but not a command in the foreground.
    sleep 1 &
    wait $!
    if is_connected; then idle=0; else idle=$((idle + 1)); fi
  done
  remove_unfinished
}

# Copies exactly $1 bytes of the input, and reads no further.
receive() {
  if [ "$1" -ge $block ]; then dd bs=$block count=$(($1 / block)) iflag=fullblock status=none || return; fi
  if [ $(($1 % block)) -gt 0 ]; then dd bs=$(($1 % block)) count=1 iflag=fullblock status=none; fi
}

end_section() { printf '\n%s\n' "$token"; }

# Runs the command $1, and has its status. A reply is the command's output, a section "STATUS ERRORS", and "TOKEN.".
answer() {
  { errors=$(eval "$1" 2>&1 >&3); } 3>&1
  status=$?
  end_section
  printf '%s %s\n%s.' "$status" "$errors" "$token"
  return "$status"
}

# Runs a command in the background, but not as a child: at a child's end, busybox's `read` drops what it has read.
detached() ("$@" &)

# A request is the line "TOKEN SIZE DATA_SIZE", a command of SIZE bytes, and its data. $1 is the token.
#
# The end of the input is the only sign that the client has vanished: containerd lets writes to it block for ever.
# So each reply is written in the background, while this waits for the next request.
serve() {
  token=$1
  cd "$TRAIN_VOLUME" || exit
  # Shows that a slow request is alive, and makes the server notice a client that has vanished.
  while sleep 10 && kill -0 $$ 2>/dev/null; do echo >&2 || exit; done </dev/null >/dev/null &

  while read -r sent_token size data_size && [ "$sent_token" = "$token" ]; do
    # Not before a request, because containerd can lose the end of an input that is closed at once, and empty.
    : >"$TRAIN_STATE/connection-$$"

    if ! request=$(receive "$size"); then
      # An empty reply tells train that dd is unusable.
      answer ""
      return
    elif [ "$data_size" = 0 ]; then
      detached answer "$request"
    elif reply=$(answer "$request"); then
      detached printf %s "$reply"
    else
      detached printf %s "$reply"
      # The rest of the data must not be taken for a request.
      exec cat >/dev/null
    fi
  done
}

# The requests. Every path starts with "./", and a failure has a status other than 0.

# Prints our group if the volume is new, and only its owner may write to it.
greet() {
  check_tools || return
  if [ ! -w . ] && [ -z "$(find . -mindepth 1 -maxdepth 1 ! -name lost+found)" ]; then stat -L -c %g /proc/$$; fi
  end_section
}

# A section for each path: "MODE SIZE TIME" and its real path, on two lines; or the reason why there is none.
describe() {
  for path; do
    stat -L -c '%f %s %y' "$path" 2>&1 && readlink -f "$path"
    end_section
  done
}

# "MODE SIZE TIME NAME//" for all that is in the folder $1. No name can hold "//". The other arguments go to find.
list() {
  cd "$1" || return
  shift
  skipped=none
  if [ "$(pwd -P)" = "$TRAIN_VOLUME" ]; then skipped=./lost+found; fi
  find . -mindepth 1 "$@" \( -type d \( -name '.train-partial-????????????' -o -path "$skipped" \) -prune \) \
    -o -exec stat -c '%f %s %y %n//' {} +
}

# These two take PATH FIRST_BLOCK BLOCKS.
read_blocks() { dd if="$1" bs=$block skip="$2" count="$3" iflag=fullblock status=none; }
read_part() {
  read_blocks "$@" || return
  end_section
  read_blocks "$@" | md5sum
  end_section
  describe "$1"
}

# PATH BLOCKS PARTS
hash_parts() {
  part=0
  while [ $part -lt "$3" ]; do
    read_blocks "$1" $((part * $2)) "$2" | md5sum
    part=$((part + 1))
  done
}

# These two take FOLDER NAME...
hash_files() { cd "$1" && shift && md5sum "$@"; }
read_files() {
  cd "$1" && shift && cat "$@" && end_section && md5sum "$@" && end_section && stat -L -c '%f %s %y' "$@"
}

# Enters a folder, which is created if need be.
enter() {
  if [ ! -d "$1" ]; then mkdir -p "$1" || return; fi
  cd -P "$1" || return
  case $PWD/ in "$TRAIN_VOLUME"/*) return ;; esac
  echo "a symbolic link leads out of the volume" >&2
  return 1
}

# The requests of an upload take the temporary NAME first.
note_unfinished() { ln -sfn "$PWD/$1" "$TRAIN_STATE/unfinished-$1"; }
check_upload() { [ -e "$TRAIN_STATE/unfinished-$1" ] || return $unknown_upload; }

# NAME FOLDER
begin_file() { enter "$2" && note_unfinished "$1" && true >"$1"; }

# NAME FOLDER FIRST_BLOCK BLOCKS. Prints the MD5 of what the file then holds there.
write_part() {
  check_upload "$1" && cd "$2" || return
  { dd bs=$block seek="$3" count=0 status=none && receive "$data_size"; } 1<>"$1" || return
  read_blocks "$1" "$3" "$4" | md5sum
}

# NAME FOLDER FINAL_NAME
finish_file() {
  if [ -L "$TRAIN_STATE/finished-$1" ]; then return; fi
  check_upload "$1" && cd "$2" || return
  if [ -d "$3" ]; then
    echo "it exists, and is a folder" >&2
    return 1
  fi
  mv -f "$1" "$3" && mv "$TRAIN_STATE/unfinished-$1" "$TRAIN_STATE/finished-$1"
}

# Reads all of its input, as tar need not.
unpack() {
  tar -x -m -o --no-same-permissions -f - && cat >/dev/null
}

# NAME FOLDER FILE... Unpacks the data into a temporary folder, and prints the MD5 of each file.
stage_files() {
  enter "$2" && note_unfinished "$1" && mkdir "$1" && cd "$1" || return
  shift 2
  receive "$data_size" | unpack && md5sum "$@"
}

# Moves what the folder $1 holds into the folder $2, with one `mv` for each folder that both have.
merge() (
  from=$1
  enter "$2" || exit
  set --
  for path in "$from"/* "$from"/.[!.]* "$from"/..?*; do
    if [ -d "$path" ] && [ -d "./${path##*/}" ]; then
      merge "$path" "./${path##*/}" || exit
    elif [ -e "$path" ]; then
      set -- "$@" "$path"
    fi
  done
  if [ $# -gt 0 ]; then mv -f "$@" .; fi
)

# NAME FOLDER. Another copy may create one of the folders meanwhile, which a second try then finds.
commit_files() {
  check_upload "$1" && cd -P "$2" || return
  merge "$PWD/$1" . 2>/dev/null || merge "$PWD/$1" . || return
  rm -rf "$1" "$TRAIN_STATE/unfinished-$1"
}
