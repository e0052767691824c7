# For a read grant. `task` is one of:
#   list      the input is the grant; prints a LIST, whose words are a file's size, MD5 and signature
#   index     writes the request that downloads the grant's staged list to the file $TRAIN_INDEX_FILE
#   requests  the input is a LIST; writes the requests that download its files

function download(url, path) {
  request(url, "last")
  print "fail"
  print "create-dirs"
  option("output", path)
}

task == "index" && $1 == "list" { download($2, ENVIRON["TRAIN_INDEX_FILE"]) }

task == "list" && $1 == "file" { print $2, $3, $4 "?" $5, escape(percent_decode($4)) }

task == "requests" {
  split($3, address, "?")
  query = grant["query"] substr($3, length(address[1]) + 2)
  download(grant["url"] address[1] (query == "" ? "" : "?" query), "./" name_in($0))
  if ($1 > 1048576) option("continue-at", "-")
  # Otherwise Cloud Storage unpacks an object that is stored compressed.
  if (grant["url"] ~ /storage\.googleapis\.com/) option("header", "Accept-Encoding: gzip")
}
