"""The people whom a file of labels names: their user names, accounts and roles."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from alignment_engine.readers.pairs.records import PairReading
from alignment_engine.readers.tabular.rows import listing
from annotation.errors import Conflict, Refused
from annotation.models import Adjudication, Corpus, Participant, Role, StagedImport, User
from annotation.models.accounts import folded
from annotation.services.accounts import people
from annotation.services.db.turns import Steps
from annotation.services.importing.import_options import Options
from annotation.services.importing.label_plans import GOLD_AUTHOR


@dataclass(slots=True)
class Named:
    user_names: dict[str, str]  # by the name in the file
    roles: dict[str, str] = field(default_factory=dict)  # those to give, by user name
    outsiders: list[str] = field(default_factory=list)  # accounts that exist, with no role in the corpus
    warnings: list[str] = field(default_factory=list)


def find(corpus: Corpus, reading: PairReading, options: Options, actor: User | None) -> Named:
    """Nothing is written. A new account will get a role, and one that exists only with `grant_roles`."""
    judgments = [answer for pair in reading.pairs for answer in pair.judgments]
    role_of = {pair.gold.by: Role.ADJUDICATOR for pair in reading.pairs if pair.gold}
    role_of |= {answer.by: Role.ANNOTATOR for answer in judgments}
    renamed = options.get("people", {})
    try:
        named = Named(_user_names(role_of, renamed))
    except Refused as error:
        raise Refused(f"{reading.name}: {error} Rename the annotator.", option="people") from None
    _check_spellings(reading, named.user_names, renamed)
    named.warnings += _similar_name_warnings(reading.name, named.user_names)
    roles = {named.user_names[by]: role for by, role in role_of.items()}
    roles.pop(GOLD_AUTHOR, None)
    strangers = []
    for name, role in sorted(roles.items()):
        user = User.objects.filter(username=name).first()
        if user and user.is_model:
            raise Refused(
                f"{reading.name}: {name} is a model. Import its blocks as suggestions.", option="use"
            )
        if user and user.memberships.filter(corpus=corpus.pk).exists():
            continue
        if user is None or options.get("grant_roles"):
            named.roles[name] = role
        if user:
            named.outsiders.append(name)
        if user and actor and not actor.is_server_admin and not _has_worked_in(corpus, user):
            strangers.append(name)
    if strangers:
        # Otherwise any corpus's admin could put labels under a stranger's name, and enrol their account.
        raise Conflict(
            f"{reading.name}: the accounts {listing(map(repr, strangers))} have no role in this corpus. "
            "Invite them first, or rename those annotators.",
            option="people",
        )
    if named.outsiders:
        named.warnings.append(_outsiders_note(reading.name, named.outsiders, options))
    return named


def creating(named: Named, staged: StagedImport) -> Steps:
    """Create the accounts that are missing. They have no password until an admin sends a link."""
    for name in sorted(set(named.user_names.values())):
        if not User.objects.filter(username=name).exists():
            user = people.create(username=name, is_active=name != GOLD_AUTHOR)
            staged.new_users.append(user.pk)
            staged.save(update_fields=["new_users"])
            yield


def grant_roles(named: Named, staged: StagedImport, actor: User | None) -> None:
    for name, role in named.roles.items():
        user = User.objects.get(username=name)
        # Someone may have registered the name since the file was read.
        if (user.pk in staged.new_users or name in named.outsiders) and not user.is_crowd:
            people.grant(user=user, corpus=staged.corpus, role=role, actor=actor)


def _user_names(in_file: Iterable[str], renamed: dict[str, str]) -> dict[str, str]:
    """A name is one person in any letter case. It is spelt as their account is, or as it first appears."""
    first_spelling: dict[str, str] = {}
    names = {}
    for by in in_file:
        name = people.checked_username(renamed.get(by, by) or GOLD_AUTHOR)
        user = people.find(name)
        names[by] = user.username if user else first_spelling.setdefault(folded(name), name)
    return names


def _check_spellings(reading: PairReading, user_names: dict[str, str], renamed: dict[str, str]) -> None:
    """Two spellings on one pair may well be two people, and as one person they would lose a label."""
    if len(set(user_names.values())) == len(user_names):
        return
    spelt: dict[tuple[str, frozenset[str]], str] = {}
    for pair in reading.pairs:
        for by in (answer.by for answer in pair.judgments if answer.by not in renamed):
            if (other := spelt.setdefault((user_names[by], pair.key), by)) != by:
                raise Refused(
                    f"{pair.where}: both {other!r} and {by!r} labelled this pair, but a name is one person "
                    f"in any letter case. Rename {by!r}: to {other!r} if they are the same person.",
                    option="people",
                )


def _has_worked_in(corpus: Corpus, user: User) -> bool:
    return (
        Participant.objects.filter(campaign__corpus=corpus.pk, annotator=user).exists()
        or Adjudication.objects.filter(pair__campaign__corpus=corpus.pk, adjudicator=user).exists()
    )


def _outsiders_note(file_name: str, names: list[str], options: Options) -> str:
    start = f"{file_name} names accounts that had no role in this corpus: {listing(map(repr, names))}."
    if options.get("grant_roles"):
        return f"{start} The import gives them one, as you confirmed."
    return (
        f"{start} Their labels count, but they get no access unless you confirm it with --grant-roles. "
        "If the file means other people, rename them with --person."
    )


def _similar_name_warnings(file_name: str, user_names: dict[str, str]) -> Iterator[str]:
    """Say how names that differ only in letter case or a full stop were taken, since kappa depends on it."""
    spellings: dict[str, str] = {}
    for by in sorted(user_names):
        if (first := spellings.setdefault(folded(by).rstrip("."), by)) != by:
            is_one = user_names[first] == user_names[by]
            taken = "one person. If they are two" if is_one else "two people. If they are one"
            yield f"{file_name}: {first!r} and {by!r} count as {taken}, rename one."
