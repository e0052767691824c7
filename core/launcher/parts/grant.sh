# shellcheck shell=sh
# Reaches a store with a grant: a file that gives expiring access, in the format of core/storage/grant_text.hpp.
#
# An awk program turns the grant and a LIST into requests, in the form of a curl config file. They go through a pipe to
# curl, or to a Python program that reads the same, so no signature is ever in an argument or a variable.

tl_request_functions="$(cat parts/requests.awk)"

# Python comes first, since curl is often installed without the certificates of the authorities.
tl_find_http_client() {
  if [ -n "$tl_http_client" ]; then return; fi
  for tl_candidate in python3 python; do
    tl_http_client=$(command -v "$tl_candidate") && "$tl_http_client" -S -c 'import ssl' 2>/dev/null && return
  done
  tl_http_client=curl
  curl -q --fail-early --version >/dev/null 2>&1 && return
  tl_http_client=''
  tl_lack="the image has no Python, and no curl 7.52 or later"
  return 1
}

# tl_send_requests LIST
# Makes the requests on standard input, and prints the lines of LIST for which all have succeeded.
tl_send_requests() {
  if [ "$tl_http_client" = curl ]; then
    curl -q --silent --show-error --fail-early --config -
  else
    PYTHONPATH='' "$tl_http_client" -S -c "$(cat parts/send_requests.py)"
  fi >"$1.replies" 2>"$1.trouble"
  TRAIN_LIST=$1 awk "$(cat parts/replies.awk)" "$1.replies"
  cat "$1.trouble" >&2
}

# tl_grant_value GRANT WORD
# Not for the words whose value is secret.
tl_grant_value() { sed -n "s/^$2 //p" "$1"; }

# tl_explain_refusal GRANT
tl_explain_refusal() {
  case $tl_cause in *"HTTP 40"[134]*) tl_is_refused=yes ;; esac
  tl_expiry=$(tl_grant_value "$1" expires)
  if [ -n "$tl_expiry" ] && [ "$tl_expiry" -le "$(date +%s)" ]; then
    tl_is_refused=yes
    tl_cause="the job's access to the store expired at $(date -u -d "@$tl_expiry" +%Y-%m-%dT%H:%M:%SZ) ($tl_cause)"
  fi
}
