"""Do to a process what a user or a busy machine does, on Windows and on POSIX systems."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys

import pytest

WINDOWS = sys.platform == "win32"
windows_only = pytest.mark.skipif(not WINDOWS, reason="tests what only Windows does")

# A process can send Ctrl-C only to the console that it is attached to.
_PRESS = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def start(command, **options):
    """In a console or process group of its own, so that Ctrl-C reaches no test."""
    apart = {"creationflags": subprocess.CREATE_NO_WINDOW} if WINDOWS else {"process_group": 0}
    return subprocess.Popen(command, **apart, **options)


def press_ctrl_c(process):
    """It reaches the process's children too."""
    if WINDOWS:
        subprocess.run([sys.executable, "-c", _PRESS, str(process.pid)], check=True)
    else:
        os.killpg(process.pid, signal.SIGINT)


@contextlib.contextmanager
def frozen(process):
    if WINDOWS:
        assert ctypes.windll.ntdll.NtSuspendProcess(int(process._handle)) == 0
    else:
        process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        if WINDOWS:
            ctypes.windll.ntdll.NtResumeProcess(int(process._handle))
        else:
            process.send_signal(signal.SIGCONT)
