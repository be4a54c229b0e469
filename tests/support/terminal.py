"""Runs a shell line with its standard output and error on a pseudo-terminal."""

import os
import pty
import subprocess
import termios
import tty
import unicodedata

TIME_OUT = 60


def on_terminal(line, width=80, status=0, **variables):
    """What the screen gets. It is plain text, unless NO_COLOR is given as empty."""
    terminal, screen = pty.openpty()
    tty.setraw(screen)
    termios.tcsetwinsize(screen, (24, width))
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "1", **variables}
    command = ["timeout", str(TIME_OUT), "bash", "-c", line]
    data = b""
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=screen, stderr=screen, env=env
    ) as process:
        os.close(screen)
        try:
            while piece := os.read(terminal, 1 << 16):
                data += piece
        except OSError:  # Linux's way to say that the other end is closed
            pass
        os.close(terminal)
    # A slow run has shown its progress, and erased it.
    lines = [line.rpartition("\r\033[K")[2] for line in data.decode().split("\n")]
    assert process.returncode == status, data
    return "\n".join(lines)


def width_of(line):
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in line
    )
