"""Describe the public interface, one fact per line. Run as a script, it prints the description."""

import argparse
import inspect
import re
from importlib import import_module
from pathlib import Path

import django
from django.conf import settings
from django.core.management import get_commands, load_command_class
from django.core.management.base import BaseCommand
from django.urls import URLResolver, get_resolver

import alignment_engine
from alignment_engine.readers.options import ReadOptions


def describe():
    return sorted({*commands(), *api_routes(), *pages(), *python_names(), *browser_storage_keys()})


def commands():
    from_django = {action.dest for action in BaseCommand().create_parser("", "")._actions}
    for name in (name for name, app in get_commands().items() if app == "annotation"):
        yield f"command {name}"
        actions = load_command_class("annotation", name).create_parser("goldalign", name)._actions
        positional = [action for action in actions if not action.option_strings]
        for action in (action for action in actions if action.dest not in from_django):
            for flag in action.option_strings or [f"argument {positional.index(action) + 1}"]:
                yield from _argument(f"command {name} {flag}", action)


def _argument(prefix, action):
    yield f"{prefix} takes {'no value' if action.nargs == 0 else 'a value'}"
    if action.nargs in ("+", "*") or isinstance(action, argparse._AppendAction):
        yield f"{prefix} takes several values"
    if not action.required:
        yield f"{prefix} is optional"
    if action.nargs != 0 and action.default not in (None, "", [], (), argparse.SUPPRESS):
        default = list(action.default) if isinstance(action.default, tuple) else action.default
        yield f"{prefix} defaults to {default}"
    yield from (f"{prefix} may be {choice}" for choice in action.choices or ())


def api_routes():
    from drf_spectacular.generators import SchemaGenerator  # it reads Django's settings on import

    document = SchemaGenerator().get_schema(public=True)
    schemas = document["components"]["schemas"]

    def fields(name, schema, is_input):
        if "$ref" in schema:
            schema = schemas[schema["$ref"].rpartition("/")[2]]
        for part in (*schema.get("allOf", ()), *schema.get("oneOf", ())):
            yield from fields(name, part, is_input)
        if "items" in schema:
            yield from fields(f"{name}[]", schema["items"], is_input)
        if is_input:
            yield from (f"{name} may be {choice}" for choice in schema.get("enum", ()))
            if "default" in schema:
                yield f"{name} defaults to {schema['default']!r}"
        for key, child in schema.get("properties", {}).items():
            yield f"{name}.{key}"
            if is_input and key not in schema.get("required", ()):
                yield f"{name}.{key} is optional"
            yield from fields(f"{name}.{key}", child, is_input)

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"api {re.sub(r'{.*?}', '*', path)} {method.upper()}"
            yield route
            for parameter in operation.get("parameters", ()):
                if parameter["in"] == "query":
                    yield f"{route} query.{parameter['name']}"
                    yield from fields(f"{route} query.{parameter['name']}", parameter["schema"], True)
            for content_type, content in operation.get("requestBody", {}).get("content", {}).items():
                yield f"{route} takes {content_type}"
                yield from fields(f"{route} body", content["schema"], True)
            for status, response in operation["responses"].items():
                if status.startswith("2"):
                    yield f"{route} {status}"
                    for content in response.get("content", {}).values():
                        yield from fields(f"{route} {status}", content["schema"], False)


def pages():
    def addresses(prefix, patterns):
        for route in patterns:
            if isinstance(route, URLResolver):
                yield from addresses(f"{prefix}{route.pattern}", route.url_patterns)
            else:
                yield re.sub("<.*?>", "*", f"{prefix}{route.pattern}")

    found = addresses("/", get_resolver().url_patterns)
    return (f"page {address}" for address in found if not address.startswith("/api/v1/"))


def python_names():
    public = {name: getattr(alignment_engine, name) for name in alignment_engine.__all__}
    # The docs give this path, so it must keep working even if the module moves.
    public["embeddings.embed"] = import_module(".embeddings", alignment_engine.__name__).embed
    # Users reach these two through a ranker, so the modules that hold them may change.
    public["Audit"] = inspect.get_annotations(public["PairRanker"].draw_audit, eval_str=True)["return"]
    public["Estimate"] = inspect.get_annotations(public["Audit"].estimate, eval_str=True)["return"]
    for option in inspect.signature(ReadOptions).parameters.values():
        yield f"python read_segments() {option.name} defaults to {option.default!r}"
    for name, value in public.items():
        yield f"python {name}"
        if inspect.isclass(value) and issubclass(value, Exception):
            yield from (f"python {name} is a {base.__name__}" for base in value.__bases__)
            continue
        if name not in ("Audit", "Estimate"):
            yield from _parameters(name, value)
        if inspect.isclass(value):
            for member in {*vars(value), *inspect.get_annotations(value)}:
                if not member.startswith("_") or member == "__contains__":
                    yield f"python {name}.{member}"
                    if inspect.isroutine(getattr(value, member, None)):
                        yield from _parameters(f"{name}.{member}", getattr(value, member))


def _parameters(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    parameters = [p for p in parameters if p.kind is not p.VAR_KEYWORD]
    required = [p.name for p in parameters if p.default is p.empty]
    yield f"python {name}() needs {', '.join(required) or 'nothing'}"
    for position, parameter in enumerate(parameters, 1):
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"python {name}() {parameter.name} is argument {position}"
        if parameter.default is not parameter.empty:
            yield f"python {name}() {parameter.name} defaults to {parameter.default!r}"


def browser_storage_keys():
    for script in Path(settings.STATICFILES_DIRS[0]).rglob("*.js"):
        for key in re.findall(r"`(goldalign\.[^`]*)`", script.read_text("utf-8")):
            yield f"browser storage {re.sub(r'[$]{.*?}', '*', key)}"


if __name__ == "__main__":
    django.setup()
    print("\n".join(describe()))
