from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import NotFound, Refused
from annotation.management import base
from annotation.services.corpora import corpora
from annotation.services.editing import corrections

_FIELDS = ("group", "modality", "language")


class Command(base.Command):
    help = "Correct a document's group, modality or language. Labels survive."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("corpus")
        parser.add_argument("name", help="the document's, or the id of one of its segments")
        parser.add_argument("--group", metavar="NAME", help='"" for none')
        parser.add_argument("--modality", metavar="NAME")
        parser.add_argument("--language", help='"" for the corpus\'s')

    def handle(self, *, corpus: str, name: str, **options: Any) -> None:
        owner = corpora.named(corpus)
        if not (values := {field: options[field] for field in _FIELDS if options[field] is not None}):
            raise Refused("Say what to correct, with --group, --modality or --language.")
        named = list(owner.documents.filter(name=name)[:2] or owner.documents.filter(segments__key=name))
        if not named:
            raise NotFound(f"The corpus {owner.name} has no document {name!r}.")
        if len(named) > 1:
            raise Refused(
                f"Several documents are named {name!r}. Give the id of one of its segments instead."
            )
        document = named[0]
        for warning in corrections.correct(document=document, actor=None, **values):
            self.say(f"Warning: {warning}")
        result = {field: getattr(document, field) for field in _FIELDS}
        described = ", ".join(f"{field} {value!r}" for field, value in result.items())
        self.report({"name": document.name, **result}, f"{document.name} has the {described}.")
