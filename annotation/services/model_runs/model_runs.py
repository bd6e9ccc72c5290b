"""Ask a model about a campaign's pairs: a trial, and then a job that stores each reply as it comes."""

from itertools import islice
from typing import Any

from django.db.models import Avg, QuerySet, Sum

from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Campaign, ChatEndpoint, Job, ModelSetup, Prediction, User
from annotation.services import actions, task_types
from annotation.services.db.locks import locked
from annotation.services.jobs import jobs
from annotation.services.model_runs import prompts, unasked
from annotation.services.model_runs.chat import Chat, Reply
from annotation.services.names import checked_name
from annotation.services.ordering import adaptive

TRIAL_SIZE = 5
DEFAULT_REPLY_TOKENS, MAX_REPLY_TOKENS = 4, 100_000
MAX_BAD_IN_A_ROW = 50
_MAX_COUNTED = 2000
_CHARACTERS_PER_TOKEN = 4


def start(
    *,
    campaign: Campaign,
    name: str,
    endpoint: ChatEndpoint,
    model: str,
    trial: bool,
    actor: User | None,
    limit: int | None = None,
    reply_tokens: int | None = None,
) -> Job:
    """Ask about at most `limit` further pairs. A trial only tops the model's replies up to a few."""
    task_types.of(campaign).require(task_types.Feature.COMPARISON)
    name, model = checked_name(name, "model", 150), model.strip()
    if not (0 < len(model) <= 300 and model.isprintable()):
        raise Refused("Give the model as the endpoint names it, in at most 300 characters.")
    if limit is not None and limit < 1:
        raise Refused(f"The limit must be 1 or more, not {limit}.")
    if reply_tokens is not None and not 0 < reply_tokens <= MAX_REPLY_TOKENS:
        raise Refused(f"A reply may have 1 to {MAX_REPLY_TOKENS:,} tokens, not {reply_tokens}.")
    with locked(campaign) as campaign:
        setup = _set_up(campaign, name, model, reply_tokens)
        asked = replies(setup).count()
        if not (trial or asked):
            raise Conflict(
                f"Try {name} on a few pairs first, to see its replies and their cost.", code="no_trial"
            )
        until = None if limit is None else asked + limit
        setup.url, setup.is_trial = endpoint.url, setup.is_trial and trial
        setup.save()
        title = f"{'Trying' if trial else 'Running'} the model {name} on {campaign.name}"
        actions.record(actor, campaign.corpus_id, f"{title}, which sends texts to {endpoint.url}")
        return jobs.enqueue(
            label,
            corpus_id=campaign.corpus_id,
            title=title,
            subject=setup.subject,
            setup_id=setup.pk,
            url=endpoint.url,
            key_variable=endpoint.key_variable,
            endpoint_id=endpoint.pk,
            until=min(TRIAL_SIZE, until or TRIAL_SIZE) if trial else until,
        )


def _set_up(campaign: Campaign, name: str, model: str, reply_tokens: int | None) -> ModelSetup:
    """One name never mixes the labels of two models or two prompts."""
    messages = prompts.opening(campaign)
    if setup := campaign.model_setups.filter(name=name).first():
        if running := jobs_of(setup).filter(state__in=Job.UNFINISHED).first():
            raise Conflict(f"{name} is at work already. Wait, or cancel it.", code="at_work", job=running.pk)
        reply_tokens = reply_tokens or setup.reply_tokens
        if (setup.model, setup.messages) == (model, messages):
            if reply_tokens > setup.reply_tokens:  # these may have been cut short
                replies(setup).filter(label="").delete()
            setup.reply_tokens = reply_tokens
            return setup
        if not setup.is_trial and replies(setup).exclude(label="").exists():
            what = f"the model {setup.model}" if setup.model != model else "earlier wording or guidelines"
            raise Conflict(f"The labels of {name} came from {what}. Choose a new name, or remove them first.")
        replies(setup).delete()
        jobs_of(setup).delete()
        setup.delete()
        campaign.version += 1
    elif campaign.predictions.filter(model=name).exists():
        raise Conflict(f"{campaign.name} has imported predictions by {name}. Choose another name.")
    return ModelSetup.objects.create(
        campaign=campaign,
        name=name,
        model=model,
        messages=messages,
        reply_tokens=reply_tokens or DEFAULT_REPLY_TOKENS,
    )


def named(campaign: Campaign, name: str) -> ModelSetup:
    if (found := campaign.model_setups.filter(name=checked_name(name, "model", 150)).first()) is None:
        raise NotFound(f"The campaign {campaign.name} has run no model named {name!r}.")
    return found


def jobs_of(setup: ModelSetup) -> QuerySet[Job]:
    return jobs.of(label, setup.subject)


def replies(setup: ModelSetup) -> QuerySet[Prediction]:
    return Prediction.objects.filter(campaign=setup.campaign_id, model=setup.name)


def label(
    work: jobs.Work, setup_id: int, url: str, key_variable: str, endpoint_id: int | None, until: int | None
) -> dict[str, int]:
    """Go on until the model has `until` replies. The stored ones are the checkpoint."""
    setup = ModelSetup.objects.filter(pk=setup_id).first()
    if setup is None:
        raise Refused("This model was removed.")
    if jobs_of(setup).filter(pk__gt=work.job.pk).exists():
        raise Refused(f"A later run of {setup.name} has taken over from this one.")
    campaign, before = setup.campaign, replies(setup).count()
    wanted = None if until is None else max(until - before, 0)
    total, done, bad = wanted or unasked.at_most(campaign, setup.name) or 1, 0, 0

    def pulse() -> None:
        work.progress(min(done / total, 1))
        if endpoint_id and not ChatEndpoint.objects.filter(pk=endpoint_id, url=url).exists():
            raise Refused("A server admin has removed this endpoint.")

    chat = Chat(url, key_variable, setup.model, setup.reply_tokens, pulse)
    for pair in islice(unasked.of(campaign, setup.name), wanted):
        pulse()
        work.save_checkpoint(asked=before + done)  # raises if the job is cancelled, before more is spent
        prompt = prompts.about(pair.left, pair.right)
        row = _prediction(
            setup, pair, prompt, chat.ask([*setup.messages, {"role": "user", "content": prompt}])
        )
        # The reply is paid for, so it is stored even if the job has been cancelled meanwhile.
        with locked(campaign) as held:
            if ModelSetup.objects.filter(pk=setup_id).exists():
                Prediction.objects.bulk_create([row], ignore_conflicts=True)
                held.version += 1
        done, bad = done + 1, 0 if row.label else bad + 1
        if bad == MAX_BAD_IN_A_ROW:
            raise Refused(
                f"{bad} replies in a row gave no label, so the run stopped. The last: {row.problem}"
            )
    with locked(campaign) as held, work.finishing(result := {"asked": done}):
        if done and not setup.is_trial:
            adaptive.labels_changed(held)
    return result


def _prediction(setup: ModelSetup, pair: unasked.Unasked, prompt: str, reply: Reply) -> Prediction:
    scheme = setup.campaign.scheme
    given = "" if reply.problem else prompts.label_in(reply.text, scheme.names)
    shares = prompts.probabilities(reply.logprobs, given, scheme.names) if given else {}
    aligned = min(sum(shares.get(name, 0) for name in scheme.aligned_labels), 1)
    return Prediction(
        campaign_id=setup.campaign_id,
        segment_a_id=pair.key[0],
        segment_b_id=pair.key[1] or pair.key[0],
        model=setup.name,
        label=given,
        score=aligned if shares and scheme.aligned_labels else None,
        confidence=shares.get(given),
        prompt=prompt,
        reply=reply.text,
        served_by=reply.served_by,
        problem="" if given else reply.problem or "The reply is not one of the labels.",
        tokens=reply.tokens,
    )


def describe(setup: ModelSetup) -> dict[str, Any]:
    """How far the model has come, its first replies, and what the rest would cost."""
    stored, campaign = replies(setup), setup.campaign
    first = list(stored.select_related("segment_a", "segment_b").order_by("pk")[:TRIAL_SIZE])
    ahead = list(islice(unasked.of(campaign, setup.name), _MAX_COUNTED))
    left = len(ahead) if len(ahead) < _MAX_COUNTED else max(unasked.at_most(campaign, setup.name), len(ahead))
    tokens = stored.aggregate(used=Sum("tokens"), mean=Avg("tokens"))
    texts = sum(len(pair.left) + len(pair.right) for pair in ahead) / max(len(ahead), 1)
    guess = (sum(len(message["content"]) for message in setup.messages) + texts) / _CHARACTERS_PER_TOKEN
    per_pair = round(tokens["mean"] or guess + setup.reply_tokens)
    job = jobs_of(setup).last()
    return {
        **{field: getattr(setup, field) for field in ("name", "model", "url", "messages", "reply_tokens")},
        "is_outdated": setup.messages != prompts.opening(campaign),
        "asked": stored.count(),
        "bad_replies": stored.filter(label="").count(),
        "tokens_used": tokens["used"],
        "pairs_left": left,
        "tokens_per_pair": per_pair,
        "expected_tokens": left * per_pair,
        "job": job.pk if job and job.state != Job.State.DONE else None,
        "trial": [
            {"text_a": row.segment_a.text, "text_b": row.segment_b.text}
            | {field: getattr(row, field) for field in ("label", "confidence", "reply", "problem")}
            for row in first
        ],
    }
