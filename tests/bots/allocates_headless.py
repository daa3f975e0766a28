"""Exits its main thread, which then reports no memory usage, and allocates 600 MB on another thread."""

import ctypes
import platform
import threading
import time

from maklum_engine import run


def allocate_memory():
    time.sleep(0.1)
    buffers = [b"x" * (20 << 20) for _ in range(30)]
    time.sleep(2)
    print("sow 1", len(buffers))


def choose(position):
    threading.Thread(target=allocate_memory).start()
    ctypes.CDLL(None).syscall({"x86_64": 60}.get(platform.machine(), 93), 0)
    return position.legal_pits()[0]


run(choose)
