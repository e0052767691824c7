from e2e.conftest import *  # noqa: F403  (the recorders use the fixtures of the end-to-end tests)
