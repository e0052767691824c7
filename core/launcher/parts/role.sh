# shellcheck shell=sh
# Sets TRAIN_ROLE, TRAIN_INDEX, TRAIN_RANK and TRAIN_WORLD_SIZE from --roles and --rank.

tl_world_size=0
tl_later_roles=$tl_roles,
while [ -n "$tl_later_roles" ]; do
  # NAME:COUNT
  tl_role=${tl_later_roles%%,*}
  tl_later_roles=${tl_later_roles#*,}

  # So far tl_world_size is this role's first rank. The replica's role is the last that starts at or before its rank.
  if [ "$tl_rank" -ge "$tl_world_size" ]; then
    export TRAIN_ROLE="${tl_role%:*}"
    export TRAIN_INDEX=$((tl_rank - tl_world_size))
  fi
  tl_world_size=$((tl_world_size + ${tl_role#*:}))
done

export TRAIN_RANK="$tl_rank"
export TRAIN_WORLD_SIZE="$tl_world_size"
