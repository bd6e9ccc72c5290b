"""A campaign's link for a crowd, and its settings."""

import re
import secrets
from typing import Any

from annotation.errors import NotFound, Refused
from annotation.models import Campaign, Crowd, Pair, User
from annotation.models.crowds import PROLIFIC_PID
from annotation.services import actions, task_types
from annotation.services.crowds import prolific
from annotation.services.db.locks import locked
from annotation.services.training import training

MAX_QUOTA = MAX_CAP = 100_000
MAX_CONSENT_LENGTH = 50_000
CODES = ("code", "no_consent_code", "failed_training_code", "no_work_code")
DEFAULT_CONSENT = (
    "You will read short texts and answer a question about them. We store your answers, your comments, the "
    "time that you take and your participant id. The answers may be published for research, without the id. "
    "Taking part is voluntary, and you can stop at any time by closing this page."
)

# With such a first character, no spreadsheet takes it for a formula.
_PLAIN_WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@+=-]*")


def is_plain_word(text: str, limit: int) -> bool:
    return len(text) <= limit and bool(_PLAIN_WORD.fullmatch(text))


def of(campaign: Campaign) -> Crowd | None:
    return Crowd.objects.filter(campaign=campaign).first()


def find(secret: str) -> Crowd:
    crowd = Crowd.objects.select_related("campaign").filter(secret=secret).first()
    if crowd is None:
        raise NotFound("This link leads to no study. Copy all of it, or tell the researcher.")
    return crowd


def path(crowd: Crowd) -> str:
    return f"/crowd/{crowd.secret}"


def address(crowd: Crowd, server: str) -> str:
    """What to give the platform. Prolific fills in the placeholders, and others add the id at the end."""
    query = prolific.PLACEHOLDERS if crowd.id_parameter == PROLIFIC_PID else f"{crowd.id_parameter}="
    return f"{server}{path(crowd)}?{query}"


def places_taken(crowd: Crowd) -> int:
    return crowd.members.exclude(user=None).count()


def check_task(campaign: Campaign) -> None:
    if task_types.of(campaign).has_blocks:
        raise Refused(
            f"The campaign {campaign.name} aligns whole documents, which cannot be cut into quotas. "
            "Invite its annotators on the People page, or give the crowd a campaign of pairs."
        )


def configure(*, campaign: Campaign, actor: User | None, **settings: Any) -> Crowd:
    """Make the link, or change the settings that are given. Its address never changes."""
    check_task(campaign)
    with locked(campaign) as campaign:
        crowd = of(campaign) or Crowd(campaign=campaign, secret=secrets.token_urlsafe(18))
        changed = [name for name, value in settings.items() if getattr(crowd, name) != value]
        for name in changed:
            setattr(crowd, name, settings[name])
        for name in CODES[1:]:
            setattr(crowd, name, getattr(crowd, name) or secrets.token_hex(4).upper())
        crowd.consent = crowd.consent.strip() or DEFAULT_CONSENT
        _check(crowd)
        if crowd.signed_study and "signed_study" in changed:
            prolific.check_set_up()
        if changed:
            what = ", ".join(name.replace("_", " ") for name in changed)
            done = f"changed the crowd's link: {what}" if crowd.pk else "made a link for a crowd"
            actions.record(actor, campaign.corpus_id, f"In {campaign.name}, {done}")
            crowd.save()
        return crowd


def _check(crowd: Crowd) -> None:
    if crowd.quota is None or not crowd.code:
        missing = "quota" if crowd.quota is None else "code"
        raise Refused("A crowd's link needs a quota and a completion code.", option=missing)
    for name, most in (("quota", MAX_QUOTA), ("cap", MAX_CAP)):
        if not 1 <= getattr(crowd, name) <= most:
            raise Refused(f"The {name} is {getattr(crowd, name)}. Choose from 1 to {most:,}.", option=name)
    for name in (*CODES, "id_parameter", *(["signed_study"] if crowd.signed_study else [])):
        if not is_plain_word(getattr(crowd, name), 64):
            raise Refused(
                f"The {name.replace('_', ' ')} is {getattr(crowd, name)[:80]!r}. Use up to 64 letters from A "
                "to Z, digits and hyphens. Give it alone, without an address around it.",
                option=name,
            )
    for name in CODES[1:]:
        if getattr(crowd, name).lower() == crowd.code.lower():
            raise Refused(
                f"The {name.replace('_', ' ')} is the completion code, which anyone could then get without "
                "working. Choose another.",
                option=name,
            )
    if len(crowd.consent) > MAX_CONSENT_LENGTH or "\0" in crowd.consent:
        raise Refused(f"The consent must be text of at most {MAX_CONSENT_LENGTH:,} characters.")
    if crowd.signed_study and crowd.id_parameter != PROLIFIC_PID:
        raise Refused(f"Only Prolific signs links, so the id parameter must be {PROLIFIC_PID}.")


def warnings(crowd: Crowd) -> list[str]:
    """What an admin should know before paying anyone."""
    campaign, found = crowd.campaign, []
    if campaign.pass_mark is None or not training.active(campaign, Pair.Purpose.TRAINING).exists():
        found.append("The campaign has no training, so nobody is stopped before the work.")
    if not campaign.check_rate or not training.active(campaign, Pair.Purpose.CHECK).exists():
        found.append("The campaign has no checks, so the table cannot show who was careless.")
    elif crowd.quota * campaign.check_rate < 2:
        found.append("At this quota and check rate, a participant meets fewer than two checks.")
    if not campaign.is_open:
        found.append("The campaign is closed, so everyone gets the code for no work.")
    if not crowd.signed_study:
        found.append("Ids are not signed: anyone with the link can give any id. Match them on the platform.")
    return found
