# Makes a LIST of the regular files in the output of stat, which is "MODE SIZE INODE DATE TIME ZONE ./NAME//" for each.
# Leaves out what is under $TRAIN_RESULTS or $TRAIN_STATE. Names the links to folders on standard error.

function is_under(folder,  here) {
  here = ENVIRON["TRAIN_HERE"] "/"
  return index(here name, folder "/") == 1 && index(here, folder "/") != 1
}

{
  record = record $0
  if (record !~ /\/\/$/) {
    record = record "\n"
    next
  }
  start = index(record, " ./")
  split(substr(record, 1, start), words, " ")
  name = substr(record, start + 3, length(record) - start - 4)
  record = ""
  if (is_under(ENVIRON["TRAIN_RESULTS"]) || is_under(ENVIRON["TRAIN_STATE"])) next

  escaped = ""
  while (match(name, /[\\\n\r]/)) {
    c = substr(name, RSTART, 1)
    escaped = escaped substr(name, 1, RSTART - 1) "\\" (c == "\n" ? "n" : c == "\r" ? "r" : c)
    name = substr(name, RSTART + 1)
  }
  if (words[1] ~ /^8/) print words[2], words[3], words[4] "T" words[5], escaped name
  if (words[1] ~ /^4/) print "link " escaped name >"/dev/stderr"
}
