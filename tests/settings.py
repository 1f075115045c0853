"""The product's settings, with a scratch data folder and quick password hashing."""

import atexit
import os
import shutil
import tempfile

os.environ["PERTINENT_DATA"] = tempfile.mkdtemp(prefix="pertinent-test-")
atexit.register(shutil.rmtree, os.environ["PERTINENT_DATA"], ignore_errors=True)
# Playwright runs an event loop in the test's own thread, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from annotator.settings import *  # noqa: F403
from annotator.settings import DATA_DIR, DATABASES

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would list every static file

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads lock it as they do in production. Tests need not survive a power cut.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
