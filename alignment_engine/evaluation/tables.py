from alignment_engine.aligners.slide_evaluation import outcome  # noqa: F401  # TEMPORARY
from alignment_engine.evaluation.kinds import TABLES, flat  # noqa: F401  # TEMPORARY
from alignment_engine.evaluation.sweep import parts  # noqa: F401  # TEMPORARY
from alignment_engine.writers.tables import terminal_table as as_text  # noqa: F401  # TEMPORARY
