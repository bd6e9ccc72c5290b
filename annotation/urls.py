"""Collect the routes that each module of `api` and `pages` lists."""

import pkgutil
from importlib import import_module
from types import ModuleType

from django.urls import URLPattern, include, path

from annotation import api, error_responses, pages


def _routes(package: ModuleType) -> list[URLPattern]:
    modules = (import_module(m.name) for m in pkgutil.walk_packages(package.__path__, f"{package.__name__}."))
    return [route for module in modules for route in getattr(module, "urlpatterns", [])]


urlpatterns = [path("api/v1/", include((_routes(api), "api"))), *_routes(pages)]

handler400 = error_responses.bad_request
handler404 = error_responses.not_found
handler500 = error_responses.server_error
