"""Tries to start a detached process, marked with the text of its data file, and to keep running after EOF."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from maklum_engine import run

marker = Path("data").read_text()
with suppress(OSError):
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(20)", marker], start_new_session=True)
run(lambda position: position.legal_pits()[0])
time.sleep(20)
