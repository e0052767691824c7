name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    # The distribution that train is developed on. --init reaps the processes that the tests' jobs leave behind.
    container:
      image: debian:12
      options: --init
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: tests/run
