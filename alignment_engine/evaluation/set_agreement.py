from alignment_engine.agreement.sets import set_agreement  # noqa: F401  # TEMPORARY
