#!/usr/bin/python3
"""Pins a release: records what its binary takes and stores, in tests/release/NAME.

tests/cluster run tests/release/record.py BINARY NAME [PYTEST-ARGS]
"""

import os
import sys
from pathlib import Path

if len(sys.argv) < 3:
    sys.exit(__doc__)
binary, name, *more = sys.argv[1:]
here = Path(__file__).resolve().parent
os.environ.update(
    TRAIN_BINARY=os.path.abspath(binary),
    TRAIN_RECORD_TO=str(here / name),
    TRAIN_TEST_NO_SKIPS="1",
)
# The recorders run under pytest, to use the same cluster and stand-ins as the tests that read their output.
pytest = here.parent / "pytest"
os.execv(pytest, [pytest, "-n0", "-o", "python_functions=record_*", here / "recorders.py", *more])
