"""The adaptive order."""

from annotation.models import Campaign


def order_changed(campaign: Campaign) -> None:
    """Called under the lock, when a campaign opens as adaptive or changes its order."""


def label_arrived(campaign: Campaign) -> None:
    """Called under the lock, after each judgment or adjudication of an adaptive campaign."""
