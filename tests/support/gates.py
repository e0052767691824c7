"""Lets a job's replicas wait for an event, where a sleep would only make the right order likely."""

import collections
import shlex
import threading

from support.cli import TIMEOUT
from support.server import Reply, Server
from support.stores import host


def await_files(*names):
    """Shell text that returns once all the files exist, for replicas that share a folder."""
    exist = " && ".join(f"[ -e {name} ]" for name in names)
    return f"timeout {TIMEOUT} sh -c {shlex.quote(f'until {exist}; do sleep 0.02; done')}"


class Gates(Server):
    """Holds each request until the gate that it names is open. Pods and local processes can both reach it."""

    def __init__(self):
        super().__init__(host())
        self.changed = threading.Condition()
        self.arrivals = collections.Counter()
        self.opened = set()
        self.closing = False

    def address(self, name="gate"):
        return f"{self.url}/{name}"

    def wait(self, name="gate"):
        """Shell text that returns once the test has opened the gate."""
        return f"busybox wget -q -O /dev/null {self.address(name)}"

    def wait_for_all(self, count):
        """Shell text that returns once `count` replicas have come to it."""
        return self.wait(f"all/{count}")

    def open(self, name="gate"):
        with self.changed:
            self.opened.add(name)
            self.changed.notify_all()

    def handle(self, request):
        name = request.path[1:]
        with self.changed:
            self.arrivals[name] += 1
            if name == f"all/{self.arrivals[name]}":
                self.open(name)
            passed = self.changed.wait_for(lambda: name in self.opened or self.closing, 2 * TIMEOUT)
        return Reply(200 if passed else 504)

    def __exit__(self, *error):
        with self.changed:
            self.closing = True
            self.changed.notify_all()
        super().__exit__(*error)
