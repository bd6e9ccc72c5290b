"""How much work a member of a crowd may have. Other annotators have no limit."""

from annotation.errors import Conflict
from annotation.models import Assignment, CrowdMember, Judgment, Pair, Participant, User


def limit(annotator: User, participant: Participant, count: int) -> int:
    """How many pairs they may hold, of the `count` that they ask for. The campaign must be locked."""
    if not annotator.is_crowd:
        return count
    member = CrowdMember.objects.get(user=annotator)
    return 0 if member.outcome else max(min(count, member.quota - participant.labelled), 0)


def check_judgment(annotator: User, participant: Participant, assignment: Assignment, action: str) -> None:
    """A first label is always taken, however late. The campaign must be locked."""
    if not annotator.is_crowd:
        return
    member = CrowdMember.objects.get(user=annotator)
    if member.outcome and assignment.state in (Assignment.State.LABELLED, Assignment.State.SKIPPED):
        raise Conflict("You have had your code, so your labels cannot change.", code="finished")
    is_skip = action == Judgment.Action.SKIP and assignment.pair.purpose != Pair.Purpose.TRAINING
    # Skips do not fill the quota, so without a limit one person could run through the whole queue.
    if is_skip and participant.skipped >= member.quota:
        raise Conflict(
            f"You have used all {member.quota} of your skips. Choose the closest answer.",
            code="no_skips_left",
        )
