# Prints the lines of out.lines and err.lines, in the order that they have in the input.
# The input is only a hint: it may lack lines, have others, or have two mixed up. Every line is printed all the same.

function advance(file,  line) {
  has[file] = (getline line <file) > 0
  next_line[file] = line ""
}

function emit(file) {
  print next_line[file]
  advance(file)
}

BEGIN {
  out = "out.lines"
  err = "err.lines"
  advance(out)
  advance(err)
}

has[out] && $0 == next_line[out] { emit(out); next }
has[err] && $0 == next_line[err] { emit(err) }

END {
  while (has[out]) emit(out)
  while (has[err]) emit(err)
}
