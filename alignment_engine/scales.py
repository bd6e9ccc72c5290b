"""The default label scales, lowest label first."""

FOUR_GRADES = ("not_similar", "nearly_similar", "similar", "exactly_similar")
BINARY = ("not_aligned", "aligned")

DESCRIPTIONS = {
    "exactly_similar": "Each holds all of the other's main information.",
    "similar": "They have a main piece of information in common, and at least one says more.",
    "nearly_similar": "They have a main piece in common, but one only implies it or recasts it.",
    "not_similar": "They have at most a topic or a side detail in common.",
    "aligned": "They have at least one main piece of information in common.",
    "not_aligned": "They have at most a topic or a side detail in common.",
}
