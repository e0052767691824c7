# shellcheck shell=sh

# train_hosts ROLE...
# Prints HOST:PORT for each replica of those roles, one to a line. Only TF_CONFIG lists them all.
train_hosts() {
  for train_role; do
    printf '%s\n' "$TF_CONFIG" | sed -n "s/.*\"$train_role\": *\[\([^]]*\)\].*/\1/p" | tr -d '" ' | tr , '\n'
  done
}
