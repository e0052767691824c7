# Functions for writing requests as a curl config file. send_requests.py knows only the options that are used here and
# in uploads.awk and downloads.awk.

# Each word of the grant becomes a key of `grant`. Those that repeat are also numbered: ("field", 1) and so on.
function read_grant(  file, line, word) {
  file = ENVIRON["TRAIN_GRANT"]
  while ((getline line <file) > 0) {
    word = line
    sub(/ .*/, "", word)
    if (word == "file") continue
    grant[word] = substr(line, length(word) + 2)
    grant[word, ++repeats[word]] = grant[word]
  }
  if (grant["train-grant"] != "1" || !("end" in grant) || grant["method"] == "none") {
    print "the job has no access to the store; submit it again" >"/dev/stderr"
    exit 1
  }
}

function learn_bytes(  i, c) {
  for (i = 1; i < 256; i++) {
    c = sprintf("%c", i)
    hex_of[c] = sprintf("%02X", i)
    byte_of[hex_of[c]] = c
  }
}

function percent_encode(text,  i, c, result) {
  for (i = 1; i <= length(text); i++) {
    c = substr(text, i, 1)
    result = result (c ~ /[A-Za-z0-9_.~-]/ || c == "/" ? c : "%" hex_of[c])
  }
  return result ""
}

function percent_decode(text,  i, result) {
  while ((i = index(text, "%")) > 0) {
    result = result substr(text, 1, i - 1) byte_of[toupper(substr(text, i + 1, 2))]
    text = substr(text, i + 3)
  }
  return result text
}

# awks disagree on backslashes in the replacement of gsub.
function replace(text, from, to,  i, result) {
  while ((i = index(text, from)) > 0) {
    result = result substr(text, 1, i - 1) to
    text = substr(text, i + length(from))
  }
  return result text
}

function escape(text) {
  return replace(replace(replace(text, "\\", "\\\\"), "\n", "\\n"), "\r", "\\r")
}

# The name in a line of a LIST.
function name_in(line,  i, c, result) {
  sub(/^[^ ]* [^ ]* [^ ]* /, "", line)
  while ((i = index(line, "\\")) > 0) {
    c = substr(line, i + 1, 1)
    result = result substr(line, 1, i - 1) (c == "n" ? "\n" : c == "r" ? "\r" : c)
    line = substr(line, i + 2)
  }
  return result line
}

# Some awks print a large number with an exponent.
function integer(number) { return sprintf("%.0f", number) }

function option(name, value) { print name " = \"" replace(escape(value), "\"", "\\\"") "\"" }

# `kind` and the number of the line of the LIST are for replies.awk.
function request(url, kind) {
  if (requests++) print "next"
  print "globoff"
  option("url", url)
  option("connect-timeout", 10)
  option("speed-time", 30)
  option("speed-limit", 1)
  option("write-out", "\nreply %{http_code} " kind " " NR "\n")
}

BEGIN {
  learn_bytes()
  read_grant()
}
