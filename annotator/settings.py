"""Settings. What a site may change comes from the environment; docs/deployment.md lists the variables."""

import hashlib
import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext
from csp.constants import NONE, SELF
from django.http.request import split_domain_port

from annotator.server import environment
from annotator.server.data_folder import data_folder

django_stubs_ext.monkeypatch()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = data_folder()
SECRET_KEY = environment.secret_key(DATA_DIR)

DEBUG = environment.debug()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]

PUBLIC_URL = environment.public_url()
TRUSTED_PROXY = os.environ.get("PERTINENT_PROXY") or "127.0.0.1"
if PUBLIC_URL:
    ALLOWED_HOSTS += [split_domain_port(urlsplit(PUBLIC_URL).netloc)[0]]
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^api/health/$"]  # a monitor may bypass the proxy
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

MAX_UPLOAD_SIZE = 4 * 2**30  # the largest real file, the UMLS's MRCONSO.RRF, is about half of this
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20  # a request's JSON or form fields, not counting files
DATA_UPLOAD_MAX_NUMBER_FILES = 2000
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "temporary-files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

INSTALLED_APPS = [
    "annotator",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "django_tasks",
    "django_tasks_db",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "annotator.common.middleware.no_store",
    "annotator.server.errors.refuse_oversize",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.accounts.sessions.time_out",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "annotator.common.resending.OnceOnlyMiddleware",
]

ROOT_URLCONF = "annotator.urls"
CSRF_FAILURE_VIEW = "annotator.server.errors.stale_form"
FORM_RENDERER = "annotator.common.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotator.accounts.context_processors.sign_in_methods",
            ],
            "builtins": ["django.contrib.humanize.templatetags.humanize", "django.templatetags.static"],
        },
    }
]

DATABASES: dict[str, Any]
if database_url := environment.database_url():
    DATABASES = {"default": dj_database_url.parse(database_url, conn_max_age=None, conn_health_checks=True)}
    # PostgreSQL logs a statement that fails, so a note must not be part of the statement.
    DATABASES["default"].setdefault("OPTIONS", {})["server_side_binding"] = True
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "pertinent.sqlite3",
            "CONN_MAX_AGE": None,
            # Writers queue for the lock at BEGIN, and a commit is on disk before it is acknowledged.
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 3600,  # long enough for a save to wait out the VACUUM after a deletion
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; "
                    "PRAGMA secure_delete=ON; PRAGMA journal_size_limit=16777216"
                ),
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# In files, so that every server and worker shares them.
CACHES = {
    # For reports.
    "default": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": DATA_DIR / "cache",
        "TIMEOUT": None,
        "OPTIONS": {"MAX_ENTRIES": 5000},
    },
    "sent-forms": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": DATA_DIR / "cache" / "sent-forms",
        "TIMEOUT": 3600,
    },
}

TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}

AUTH_USER_MODEL = "annotator.User"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
PASSWORDS = environment.passwords()
OIDC = environment.oidc()
OIDC_HOURS = environment.whole_number("PERTINENT_OIDC_HOURS", 24, 1, 8760)
TOKEN_DAYS = environment.whole_number("PERTINENT_TOKEN_DAYS", 90, 1, 3650)

# By name and address together, so that nobody can lock a colleague out from elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True  # the audit log has sign-ins
AXES_USERNAME_CALLABLE = "annotator.accounts.lockouts.name_tried"
AXES_SENSITIVE_PARAMETERS = ["username", "next", "csrfmiddlewaretoken"]  # `next` may be an invitation

# A browser keeps one set of cookies for all of a host's ports, so each installation names its own.
INSTALLATION = hashlib.sha256(os.fsencode(PUBLIC_URL or DATA_DIR)).hexdigest()[:8]
SESSION_COOKIE_NAME = f"pertinent_{INSTALLATION}_session"
CSRF_COOKIE_NAME = f"pertinent_{INSTALLATION}_csrf"
SESSION_COOKIE_AGE = environment.whole_number("PERTINENT_IDLE_MINUTES", 30, 2, 10_080) * 60
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"  # a message may quote a note

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"log": {"()": "logging.Formatter" if DEBUG else "annotator.server.logs.DiscreetFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "log"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {name: {"handlers": [], "level": "ERROR"} for name in ("axes", "django", "waitress.queue")},
}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "img-src": [SELF, "data:"],
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step

USE_I18N = False
USE_TZ = True
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.accounts.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["annotator.common.api.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["annotator.common.api.JSONParser"],
    "DEFAULT_PAGINATION_CLASS": "annotator.common.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,  # the schema describes the routes, so OPTIONS needn't
    "EXCEPTION_HANDLER": "annotator.common.api.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,  # `format` means a file format in this API
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Pertinent",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}
