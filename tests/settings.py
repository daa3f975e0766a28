"""The production settings with a temporary data directory. TEST_DATABASE_URL selects PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_directory = tempfile.mkdtemp(prefix="maklum-tests-")
atexit.register(shutil.rmtree, _directory, ignore_errors=True)

# Unset the variables that would point the tests at a developer's own site.
for _name in ["DATABASE_URL", "REDIS_URL", *(name for name in os.environ if name.startswith("MAKLUM_"))]:
    os.environ.pop(_name, None)
os.environ["MAKLUM_DATA"] = _directory
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

from maklum_platform.settings import *  # noqa: E402, F403
from maklum_platform.settings import DATABASES  # noqa: E402

if not os.environ.pop("DATABASE_URL"):
    DATABASES["default"]["TEST"] = {"NAME": f"{_directory}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
