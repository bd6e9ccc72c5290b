"""The log of what admins did."""

from annotation.models import AdminAction, User


def record(actor: User | None, corpus_id: int | None, action: str) -> None:
    """`actor` is None on the command line. Call it inside the transaction that makes the change."""
    AdminAction.objects.create(actor=actor, corpus_id=corpus_id, action=action)
