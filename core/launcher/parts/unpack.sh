# shellcheck shell=sh
# Checks the code archive against --digest, unpacks it, and makes it the working directory.

tl_archive=$tl_work/code.tar.gz
tl_copy "$tl_code" "$tl_archive"

# Not every image has sha256sum.
if command -v sha256sum >/dev/null; then
  tl_checksum=$(sha256sum <"$tl_archive")
  [ "${tl_checksum%% *}" = "$tl_digest" ] || tl_fail "the code is damaged: its SHA-256 is not $tl_digest"
fi

cd "$tl_work/code" || exit 125
# With -o the files belong to this user, also where that is root.
tar -xzof "$tl_archive" || tl_fail "cannot unpack the code; the image needs tar and gzip"
rm -f "$tl_archive"

export PYTHONPATH="$PWD${PYTHONPATH:+:$PYTHONPATH}"
