"""Django settings. With no environment variables, the site is secure, uses SQLite and needs no other service."""

from importlib.resources import files
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.conf import global_settings
from django.templatetags.static import static
from django.utils.csp import CSP

from maklum_platform.data_directory import get_data_directory, load_secret_key, prepare_database_file
from maklum_platform.oidc import build_provider_settings

django_stubs_ext.monkeypatch()
env = environ.FileAwareEnv()

DATA_DIRECTORY = get_data_directory()
SECRET_KEY = env.str("MAKLUM_SECRET_KEY", "") or load_secret_key(DATA_DIRECTORY)
ALIVE_FILE = env.str("MAKLUM_ALIVE_FILE", "")
DEBUG = env.bool("MAKLUM_DEBUG", False)

# URL and HTTP security

PUBLIC_URL = env.str("MAKLUM_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("MAKLUM_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    ALLAUTH_TRUSTED_PROXY_COUNT = 1
else:
    SECURE_CROSS_ORIGIN_OPENER_POLICY = None  # Browsers reject it over plain HTTP, with an error.

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

# Storage and queue

if env.str("DATABASE_URL", ""):
    _database = env.db_url("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": prepare_database_file(DATA_DIRECTORY)}
if _database["ENGINE"].endswith("sqlite3"):
    # Without IMMEDIATE, a transaction that reads and then writes fails at once if another is writing.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL",
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
REDIS_URL = env.str("REDIS_URL", "")

MEDIA_ROOT = env.str("MAKLUM_FILES", "") or DATA_DIRECTORY / "files"
STORAGES = {
    "default": {"BACKEND": "maklum_arena.common.storage.AtomicFileStorage"},
    "staticfiles": {"BACKEND": "maklum_platform.static_files.HashPrefixStorage"},
}
DATA_UPLOAD_MAX_NUMBER_FILES = 1

# Application

INSTALLED_APPS = [
    "maklum_platform",
    "maklum_arena",
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",  # Also without a provider, so that every site has the same tables for a backup.
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "maklum_arena.accounts.middleware.redirect_login_to_referrer",
    "maklum_arena.accounts.login_only.LoginOnlyMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "maklum_arena.common.middleware.reject_invalid_requests",
    "maklum_arena.common.middleware.ServiceErrorMiddleware",
    "maklum_arena.common.middleware.set_admin_content_policy",
]
ROOT_URLCONF = "maklum_arena.urls"
CSRF_FAILURE_VIEW = "maklum_arena.common.errors.handle_csrf_failure"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "maklum_arena.pages.context_processors.get_base_context",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "maklum_arena.common.shared_pages",
                "maklum_arena.common.template_tags",
                "maklum_arena.events.template_tags",
                "maklum_arena.bots.template_tags",
                "maklum_arena.gradebook.template_tags",
            ],
        },
    }
]
STATICFILES_DIRS = [("similarity", str(files("maklum_sandbox") / "similarity/static"))]
STATIC_URL = "/static/"
STATICFILES_FINDERS = [*global_settings.STATICFILES_FINDERS, "maklum_platform.static_files.HashPrefixFinder"]
UNFOLD = {
    "SITE_TITLE": "Mak Lum Arena",
    "SITE_HEADER": "Mak Lum Arena",
    "SITE_ICON": lambda _request: static("maklum/logo.svg"),
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda _request: static("maklum/logo.svg")}],
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("th", "ไทย")]
TIME_ZONE = "UTC"
FORMAT_MODULE_PATH = "maklum_platform.formats"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "filters": {"disk_full": {"()": "maklum_arena.common.disk_space.DiskFullLogFilter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["disk_full"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}

# Accounts

AUTH_USER_MODEL = "arena.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# The second entry verifies older hashes, which are replaced at the next login.
PASSWORD_HASHERS = ["maklum_arena.accounts.hashers.Argon2Hasher", "django.contrib.auth.hashers.PBKDF2PasswordHasher"]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "maklum_arena.accounts.adapter.AccountAdapter"
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
ACCOUNT_SIGNUP_REDIRECT_URL = "write"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_USERNAME_VALIDATORS = "maklum_arena.common.validators.USERNAME_VALIDATORS"
ACCOUNT_LOGIN_ON_PASSWORD_RESET = ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_RATE_LIMITS = False  # allauth's limiter rejects a request when its lock is contended.

OIDC_NAME = ""  # Empty if the site has no OpenID Connect provider.
SOCIALACCOUNT_ADAPTER = "maklum_arena.rosters.oidc.adapter.OidcAdapter"
if _issuer := env.str("MAKLUM_OIDC_ISSUER", ""):
    OIDC_NAME = env.str("MAKLUM_OIDC_NAME", "") or urlsplit(_issuer).hostname
    INSTALLED_APPS.append("allauth.socialaccount.providers.openid_connect")
    SOCIALACCOUNT_PROVIDERS = build_provider_settings(
        _issuer, env.str("MAKLUM_OIDC_CLIENT_ID", ""), env.str("MAKLUM_OIDC_CLIENT_SECRET", "")
    )

# Each limit's maximum count and window in seconds. Many users may share one client IP.
RATE_LIMITS = {
    "signup": (600, 60),
    "login": (1200, 60),
    "login_failure_by_ip": (300, 60),
    "login_failure": (5, 300),  # For each account, and separately for each of its known devices.
    "password_change": (5, 60),  # For each account.
    "play": (600, 60),
    "play_secret": (100, 60),
    "analysis": (120, 3600),
    "run": (20, 60),  # For each account.
}
