# shellcheck shell=sh
# For --reuse: prepares a node once, however many processes it runs. The first process prepares it, and records the
# result in the --reuse file. The others, and later runs, read that file and start the program at once.

# The file has four lines: the working directory, the Python, PATH and PYTHONPATH.
tl_offer_for_reuse() {
  if [ -z "$tl_reuse" ]; then return; fi
  # The rename keeps a waiting process from reading half a file.
  printf '%s\n' "$PWD" "$tl_python" "$PATH" "${PYTHONPATH:-}" >"$tl_work/ready" && mv "$tl_work/ready" "$tl_reuse"
}

if [ -n "$tl_reuse" ] && [ "$tl_turn" != 0 ]; then
  until [ -f "$tl_reuse" ]; do sleep 1; done
fi

if [ -f "$tl_reuse" ]; then
  {
    read -r tl_directory
    read -r tl_python
    read -r PATH
    read -r PYTHONPATH
  } <"$tl_reuse"
  export PYTHONPATH
  cd "$tl_directory" || exit 125
  tl_collect "$@" # with collect
  # shellcheck disable=SC2093 # the rest of the preparation is skipped on purpose
  exec ${tl_runs_python:+"$tl_python"} "$@"
fi
