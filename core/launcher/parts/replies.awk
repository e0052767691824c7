# Reads what curl printed: each reply's body, and then "reply STATUS KIND LINE". Prints the lines of the LIST whose
# requests have all succeeded, and on standard error why others have not. KIND is one of:
#   last      the last request for a file
#   step      an earlier one
#   optional  one whose failure does not matter

match($0, /<Code>[A-Za-z]+</) { code = " " substr($0, RSTART + 6, RLENGTH - 7) }

$1 == "reply" && NF == 4 {
  if ($3 != "optional" && $2 !~ /^2/) {
    failed[$4] = 1
    if ($2 + 0 >= 300 && !($4 in cause)) cause[$4] = "HTTP " $2 code
  }
  if ($3 == "last") finished[$4] = 1
  code = ""
}

END {
  for (n = 1; (getline line <ENVIRON["TRAIN_LIST"]) > 0; n++) {
    if (n in finished && !(n in failed)) print line
    sub(/^[^ ]* [^ ]* [^ ]* /, "", line)
    if (n in cause) print "the store answered " cause[n] " for " line >"/dev/stderr"
  }
}
