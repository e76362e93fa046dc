"""A real terminal: one tmux pane on a server of its own."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from rich.console import Console
from rich.text import Text

from tests.jvms import wait_for
from tests.ui.picture import save_png

HMTOP = shlex.join([sys.executable, "-m", "hmtop"])


class Terminal:
    """Runs a shell command, and keeps what it left on the screen."""

    def __init__(self, command, size=(80, 24), cwd="."):
        if not shutil.which("tmux"):
            pytest.skip("tmux is not installed: apt install tmux")
        self.size = size
        self._folder = tempfile.TemporaryDirectory(prefix="hmtop-tmux-")
        settings = Path(self._folder.name, "settings")
        settings.write_text("set -g status off\nset -g remain-on-exit on\nset -s escape-time 0\n")
        place = ("-x", size[0], "-y", size[1], "-c", Path(cwd).resolve())
        self.tmux(
            "-f", settings, "new-session", "-d", *place, "-e", "COLORTERM=truecolor", "sh", "-c", command
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.tmux("kill-server", check=False)
        self._folder.cleanup()

    def tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-S", f"{self._folder.name}/socket", *map(str, arguments)]
        # Importing readline, as pytest does, exports a size that would outrank the pane's.
        env = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=check, env=env).stdout

    @property
    def text(self):
        return self.tmux("capture-pane", "-p")

    @property
    def coloured(self):
        return self.tmux("capture-pane", "-p", "-e", "-N")

    def ask(self, question):
        """The value of a tmux format, such as `#{alternate_on}`."""
        return self.tmux("display-message", "-p", question).strip()

    def press(self, *keys):
        self.tmux("send-keys", "--", *keys)

    def resize(self, width, height):
        self.size = width, height
        self.tmux("resize-window", "-x", width, "-y", height)

    def until(self, text, timeout=60):
        try:
            wait_for(lambda: text in self.text, timeout)
        except AssertionError:
            raise AssertionError(f"no {text!r} on this screen:\n{self.text}") from None

    def picture(self, path, dark=True, zoom=1):
        console = Console(width=self.size[0], color_system="truecolor")
        lines = Text.from_ansi(self.coloured).split(allow_blank=True)[: self.size[1]]
        save_png([list(line.render(console)) for line in lines], path, dark, zoom)
