# shellcheck shell=sh
# Copies the remote packages into the working directory.

cd "$tl_work/code" || exit 125
mkdir -p .train/packages || exit 125

# In the list, each source (--from) is followed by its destination (--fetch).
while [ -n "$tl_fetches" ]; do
  tl_source=${tl_fetches%%"$tl_newline"*}
  tl_fetches=${tl_fetches#*"$tl_newline"}
  tl_destination=${tl_fetches%%"$tl_newline"*}
  tl_fetches=${tl_fetches#*"$tl_newline"}

  tl_copy "$tl_source" "$tl_destination"
done
