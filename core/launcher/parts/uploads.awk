# Writes the requests that upload the files of a LIST to the folder $TRAIN_FOLDER of the job dir.
# With `pieces` set, it is for piece number `piece` of one file, whose `piece_size` bytes are in the file $TRAIN_PIECE.

# https://docs.aws.amazon.com/AmazonS3/latest/API/RESTObjectPOST.html
function post(  i, field) {
  if (pieces) key = sprintf("%s.part-%05d-of-%05d", key, piece + 1, pieces)
  request(grant["url"], "last")
  option("form-string", "key=" percent_decode(grant["prefix"]) key)
  for (i = 1; i <= repeats["field"]; i++) {
    field = grant["field", i]
    sub(/ /, "=", field)
    option("form-string", field)
  }
  # The store replaces ${filename} in the key with this name.
  option("form", "file=@\"" replace(replace(source, "\\", "\\\\"), "\"", "\\\"") "\";filename=\"${filename}\"")
}

function put(path, query, kind,  i) {
  request(grant["url"] percent_encode(path) "?" grant["query"] query, kind)
  option("request", "PUT")
  for (i = 1; i <= repeats["header"]; i++) {
    if (query == "" || grant["header", i] !~ /^x-ms-blob-type/) option("header", grant["header", i])
  }
}

# Twelve digits are valid base64. The inode keeps apart two replicas that write a file of one name.
function block_id(number) { return sprintf("%06d%06d", $2 % 1000000, number) }

# https://learn.microsoft.com/rest/api/storageservices/put-blob, put-block and put-block-list
function put_blob(  is_last, i, blocks) {
  is_last = pieces && piece + 1 == pieces
  put(key, pieces ? "&comp=block&blockid=" block_id(piece) : "", is_last ? "step" : "last")
  option("upload-file", source)
  if (!is_last) return

  for (i = 0; i < pieces; i++) blocks = blocks "<Uncommitted>" block_id(i) "</Uncommitted>"
  put(key, "&comp=blocklist", "last")
  option("data-binary", "<BlockList>" blocks "</BlockList>")
}

# https://learn.microsoft.com/rest/api/storageservices/create-directory and create-file
function create_in_share(  i, folder) {
  for (i = 1; i <= length(key); i++) {
    folder = substr(key, 1, i - 1)
    if (substr(key, i, 1) != "/" || created[folder]++) continue
    put(folder, "&restype=directory", "optional")
    option("data-binary", "")
  }
  put(key, "", $1 > 0 ? "step" : "last")
  option("header", "x-ms-type: file")
  option("header", "x-ms-content-length: " $1)
  option("data-binary", "")
}

# https://learn.microsoft.com/rest/api/storageservices/put-range
function put_in_share(  start, end) {
  if (!piece) create_in_share()
  start = piece * piece_size
  end = pieces && piece + 1 < pieces ? start + piece_size : $1
  if (end == 0) return
  put(key, "&comp=range", "last")
  option("header", "x-ms-write: update")
  option("header", "x-ms-range: bytes=" integer(start) "-" integer(end - 1))
  option("upload-file", source)
}

{
  key = ENVIRON["TRAIN_FOLDER"] name_in($0)
  source = pieces ? ENVIRON["TRAIN_PIECE"] : "./" name_in($0)
  if (grant["method"] == "post") post()
  if (grant["method"] == "blob") put_blob()
  if (grant["method"] == "share") put_in_share()
}
