# shellcheck shell=sh
# Downloads a presigned URL with whatever the image has. The URL is a secret, so it is passed in a variable or through
# a pipe, and never as an argument, which ps would show.

# tl_download_once URL FILE
tl_download_once() {
  if tl_has_python; then
    TRAIN_LINK=$1 "$tl_python" -c "$(cat parts/download.py)" "$2"
  elif command -v curl >/dev/null; then
    printf 'url = "%s"\n' "$1" | curl --config - --fail --silent --show-error --location --output "$2"
  else
    printf '%s\n' "$1" | wget -q -i - -O "$2"
  fi
}

# tl_download VARIABLE FILE
# VARIABLE holds the URL. It is unset, so that the program cannot see it.
tl_download() {
  tl_url=''
  eval "tl_url=\${$1}"
  unset "$1"

  for tl_pause in 1 2 4 8; do
    if tl_download_once "$tl_url" "$2"; then return 0; fi
    sleep "$tl_pause"
  done

  # The signature is in the query, so leave that out.
  tl_fail "cannot download ${tl_url%%\?*}; this requires Python, curl or GNU wget, and a presigned URL that has not expired"
}
