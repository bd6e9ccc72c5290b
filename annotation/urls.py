"""Collect the routes that each module of `api` and `pages` lists."""

import pkgutil
from importlib import import_module
from types import ModuleType

from django.urls import URLPattern, include, path

from annotation import api, failures, pages


def _routes(package: ModuleType) -> list[URLPattern]:
    modules = (import_module(f"{package.__name__}.{m.name}") for m in pkgutil.iter_modules(package.__path__))
    return [route for module in modules for route in getattr(module, "urlpatterns", [])]


urlpatterns = [path("api/v1/", include((_routes(api), "api"))), *_routes(pages)]

handler400 = failures.bad_request
handler404 = failures.not_found
handler500 = failures.server_error
