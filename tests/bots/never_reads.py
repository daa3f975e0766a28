"""Never reads its input."""

import time

print("ready")
time.sleep(20)
