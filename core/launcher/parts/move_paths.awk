# Copies its input, with some paths replaced by others.
#
# TRAIN_MOVES has one line for each replacement, as OLD=NEW. Only whole paths are replaced: for /data=/mnt/a, the
# path /data/x becomes /mnt/a/x, while /database and /old/data stay as they are.

# Whether the text between `before` and `after` is a path, or the leading directories of one.
function is_whole_path(before, after) {
  return before !~ /[A-Za-z0-9_.\/-]$/ && after !~ /^[A-Za-z0-9_.-]/
}

# The parameters after the gap are local variables, which awk has no other way to declare.
function replace_path(text, old_path, new_path,    result, position) {
  result = ""
  position = index(text, old_path)
  while (position > 0) {
    result = result substr(text, 1, position - 1)
    text = substr(text, position + length(old_path))
    if (is_whole_path(result, text)) {
      result = result new_path
    } else {
      result = result old_path
    }
    position = index(text, old_path)
  }
  return result text
}

BEGIN {
  # The last line ends in a newline too, which leaves an empty item.
  move_count = split(ENVIRON["TRAIN_MOVES"], moves, "\n") - 1
  for (i = 1; i <= move_count; i++) {
    equals_sign = index(moves[i], "=")
    old_paths[i] = substr(moves[i], 1, equals_sign - 1)
    new_paths[i] = substr(moves[i], equals_sign + 1)
  }
}

{
  line = $0
  for (i = 1; i <= move_count; i++) {
    line = replace_path(line, old_paths[i], new_paths[i])
  }
  print line
}
