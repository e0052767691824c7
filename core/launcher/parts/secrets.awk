# Looks in the input for the values of the environment variables that `variables` lists. `question` is one of:
#   commands    prints the sed commands that mask the secrets that may be there
#   unfinished  prints how many bytes at the end may be the start of a secret
# What counts as a secret is as in core/base/redaction.cpp: each line of a value, unless it is very short.

# The longest comes first, since it may hold another.
function add(secret, min_length,  i) {
  gsub(/^[ \t\r]+|[ \t\r]+$/, "", secret)
  if (length(secret) < min_length) return
  for (i = ++count; i > 1 && length(secrets[i - 1]) < length(secret); i--) secrets[i] = secrets[i - 1]
  secrets[i] = secret
}

# No way of escaping changes letters and digits.
function longest_word(secret,  words, i, longest) {
  for (i = split(secret, words, /[^A-Za-z0-9]+/); i > 0; i--) {
    if (length(words[i]) > length(longest)) longest = words[i]
  }
  return longest ""
}

# Matches the secret also where it is escaped for JSON, Python, a URL or XML.
function pattern(secret,  i, c, text) {
  for (i = 1; i <= length(secret); i++) {
    c = substr(secret, i, 1)
    if (match(substr(secret, i), /^[^ -~]+/)) {
      # One escape may stand for several bytes of a character.
      c = "(" substr(secret, i, RLENGTH) "|((%|\\\\[xuU])[0-9A-Fa-f]+|\\\\[a-z]|&#?[A-Za-z0-9]+;)+)"
      i += RLENGTH - 1
    } else if (c !~ /[A-Za-z0-9]/) {
      if (index("\\/.[()*+?{|^$", c)) c = "\\" c
      if (c == " ") c = "[ +]"
      c = "(\\\\?" c "|%[0-9A-Fa-f]{2}|\\\\u00[0-9A-Fa-f]{2}|&#?[a-z0-9]+;)"
    }
    text = text c
  }
  return text
}

function search(  i) {
  for (i = 1; i <= count; i++) {
    if (word[i] == "" || index(lines, word[i])) found[i] = 1
  }
  lines = ""
}

function unfinished(line,  i, n, longest, last) {
  last = substr(line, length(line))
  for (i = 1; i <= count; i++) {
    for (n = length(secrets[i]) - 1; n > longest + 0; n--) {
      if (n > length(line) || substr(secrets[i], n, 1) != last) continue
      if (substr(secrets[i], 1, n) == substr(line, length(line) - n + 1)) longest = n
    }
  }
  return longest + 0
}

BEGIN {
  for (v = split(variables, names, " "); v > 0; v--) {
    for (l = split(ENVIRON[names[v]], value_lines, "\n"); l > 0; l--) {
      add(value_lines[l], 6)
      # A JSON key file has a whole private key on one line, and a program that parses it prints the key's own lines.
      parts = split(value_lines[l], key_lines, /\\n/)
      for (k = 1; parts > 1 && k <= parts; k++) add(key_lines[k], 20)
    }
  }
  for (s = 1; s <= count; s++) word[s] = longest_word(secrets[s])
}

# Searching many lines at once is much faster.
{
  last_line = $0
  lines = lines "\n" $0
  if (length(lines) > 4096) search()
}

END {
  search()
  if (question == "unfinished") print unfinished(last_line)
  for (s = 1; question == "commands" && s <= count; s++) {
    if (found[s]) print "s/" pattern(secrets[s]) "/***/g"
  }
}
