"""A real terminal, with a shell in it, that a test types into."""

import subprocess
import time

from support.cli import TIMEOUT

PROMPT = "here$"


class Tmux:
    """A tmux server of its own. Its shell has the variables of `train`, and finds it in PATH."""

    def __init__(self, train, columns=100, rows=40):
        self.socket = train.home / "tmux"
        self.env = {**train.env, "PATH": f"{train.binary.parent}:{train.env['PATH']}", "LANG": "C.UTF-8"}
        shell = ["env", f"PS1={PROMPT} ", "bash", "--norc"]
        self.run("-f", "/dev/null", "new-session", "-d", "-x", columns, "-y", rows, "-c", train.cwd, *shell)
        self.until_prompt()

    def run(self, *words):
        command = ["tmux", "-S", self.socket, *words]
        return subprocess.check_output(list(map(str, command)), env=self.env, text=True, timeout=TIMEOUT)

    def type(self, line):
        self.run("send-keys", "-l", "--", line)
        self.press("Enter")

    def press(self, key):
        self.run("send-keys", key)

    def resize(self, columns, rows):
        self.run("resize-window", "-x", columns, "-y", rows)

    def screen(self):
        return self.run("capture-pane", "-p", "-J")

    def until(self, check, meanwhile=lambda: None):
        deadline = time.monotonic() + TIMEOUT / 2
        while not check(screen := self.screen()):
            assert time.monotonic() < deadline, f"the screen never showed it:\n{screen}"
            meanwhile()
            time.sleep(0.1)
        return screen

    def until_shown(self, text):
        return self.until(lambda screen: text in screen)

    def until_prompt(self, prompt=PROMPT):
        return self.until(lambda screen: screen.rstrip().endswith(prompt))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run("kill-server")
