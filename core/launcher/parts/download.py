# Downloads the URL in $TRAIN_LINK to the file that the first argument names.
#
# It runs under Python 2 and 3.
# ruff: noqa: UP024, UP036

import os
import shutil
import sys

if sys.version_info[0] >= 3:
    from urllib.request import urlopen
else:
    from urllib2 import urlopen

TIMEOUT_SECONDS = 60
CHUNK_BYTES = 1024 * 1024


def download(url, path):
    # type: (str, str) -> None
    response = urlopen(url, timeout=TIMEOUT_SECONDS)
    with open(path, "wb") as file:
        shutil.copyfileobj(response, file, CHUNK_BYTES)

    # A broken connection looks like the end of the data.
    if os.path.getsize(path) < int(response.headers.get("Content-Length", 0)):
        sys.exit("the download is incomplete")


try:
    download(os.environ["TRAIN_LINK"], sys.argv[1])
except IOError as error:
    sys.exit(str(error))
