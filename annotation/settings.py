"""Django's settings. Users configure goldalign by environment variables alone."""

import os

from annotation import environment

HOME = environment.home()
FIXTURES = environment.bundled("fixtures")
CACHE = HOME / "cache"  # all of it can be computed again
REDIS_URL = environment.redis_url()
SECRET_KEY = environment.secret_key(HOME)
DATABASES = {"default": environment.database(HOME)}
STORAGES = {
    "default": environment.storage(HOME),  # holds the originals
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
WHISPER_MODEL = os.environ.get("GOLDALIGN_WHISPER_MODEL", "")
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# A job whose worker has been silent for this long passes to another.
JOB_LEASE_SECONDS = float(os.environ.get("GOLDALIGN_JOB_LEASE", 30))

OIDC = environment.openid_provider()
PROLIFIC_KEYS_URL = environment.trusted_url("GOLDALIGN_PROLIFIC_KEYS")

_url = environment.public_url()
PUBLIC_URL = f"{_url.scheme}://{_url.netloc}" if _url else ""
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *([_url.hostname] if _url else [])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if _url else []
BEHIND_TLS = PUBLIC_URL.startswith("https:")
if BEHIND_TLS:
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz"]
    _hsts = environment.hsts()
    SECURE_HSTS_SECONDS = 0 if _hsts == "off" else 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = _hsts in ("subdomains", "preload")
    SECURE_HSTS_PRELOAD = _hsts == "preload"
    # Django advises both, but they bind other people's hosts, and preloading takes months to undo.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "annotation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotation.downloads.DownloadQueue",
    "annotation.middleware.Guard",
    "annotation.middleware.LoginRequired",
]
ROOT_URLCONF = "annotation.urls"

AUTH_USER_MODEL = "annotation.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "login"
# Cookies ignore ports, so Django's usual names would clash with other applications on localhost.
SESSION_COOKIE_NAME = "goldalign_login"
CSRF_COOKIE_NAME = "goldalign_csrf"
CSRF_FAILURE_VIEW = "annotation.error_responses.csrf_failure"
MAX_BODY_BYTES = 5 * 2**30  # above the largest recording, so that the limit on those is met first
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 2**20  # of a request, not counting its files
DATA_UPLOAD_MAX_NUMBER_FILES = 10_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

_frontend = environment.bundled("frontend")
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_frontend / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ],
            "builtins": ["annotation.templatetags.display", "django.templatetags.static"],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_frontend / "static"]
# Served from where they are installed, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

USE_I18N = False
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotation.api.authentication.TokenAuthentication",
        "annotation.api.authentication.LoginAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["annotation.api.parsing.StrictJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotation.api.parsing.IgnoreAccept",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "annotation.api.schema.Schema",
    "EXCEPTION_HANDLER": "annotation.error_responses.api_failure",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "goldalign",
    "DESCRIPTION": "Send `Authorization: Token ...`. Errors are `{code, message, details}`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR", "handlers": []},
        "waitress.queue": {"level": "ERROR"},
    },
}
