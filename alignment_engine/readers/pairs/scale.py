"""Turn a file's answers into labels on the campaign's scale."""

from alignment_engine.errors import InputError
from alignment_engine.readers.pairs.records import Answer, Item, PairOptions
from alignment_engine.readers.pairs.values import as_number
from alignment_engine.readers.tabular.rows import cell_text, header_key, listing

_COMMENT_QUESTIONS = ("comment", "comments", "note", "notes")


def keep_one_question(items: list[Item], name: str, options: PairOptions, warnings: list[str]) -> None:
    """Drop the answers to other questions. Those to a question called "comment" become comments."""
    values: dict[str, set[str]] = {}
    for item in items:
        notes = {a.by: "\n".join(a.values) for a in item.answers if _is_comment(a, options)}
        item.answers = [answer for answer in item.answers if not _is_comment(answer, options)]
        for answer in item.answers:
            answer.comment = answer.comment or notes.get(answer.by, "")
            values.setdefault(answer.question, set()).update(answer.values)
    if not values or list(values) == [""] or (len(values) == 1 and not options.question):
        return
    if options.question:
        fitting = [question for question in values if header_key(question) == header_key(options.question)]
    else:
        known = {label_key(label) for label in (*options.scale, *options.labels)}
        fitting = [question for question, found in values.items() if known & set(map(label_key, found))]
    if len(fitting) != 1:
        raise InputError(
            f"{name} holds answers to {listing(map(repr, values))}. Choose one of them with --question."
        )
    if not options.question:
        others = listing(repr(question) for question in values if question != fitting[0])
        warnings.append(
            f"{name}: the labels are the answers to {fitting[0]!r}. These were left out: {others}."
        )
    for item in items:
        item.answers = [answer for answer in item.answers if answer.question == fitting[0]]


def map_labels(
    found: dict[str, str], name: str, options: PairOptions, warnings: list[str], lowest_number: int = 0
) -> dict[str, str]:
    """Map each of the file's labels to one on the scale. `found` says where each first occurs."""
    ours = {label_key(label): label for label in options.scale}
    known = dict(ours)
    for theirs, label in options.labels.items():
        if label and label_key(label) not in ours:
            raise InputError(f"{label!r} in --label is not on the scale: {', '.join(options.scale)}.")
        known[label_key(theirs)] = ours[label_key(label)] if label else ""
    unknown = [value for value in found if label_key(value) not in known]
    grades = {
        str(grade): label for grade, label in enumerate(options.scale, lowest_number) if not options.unordered
    }
    numbers = set(map(label_key, unknown))
    # On a longer scale, a file of only 0 and 1 more likely means no and yes than the two lowest grades.
    binary = not lowest_number and len(grades) > 2 and numbers <= {"0", "1"}
    if unknown and numbers <= grades.keys() and not binary and not ours.keys() & grades.keys():
        meaning = ", ".join(f"{grade} as {grades[grade]}" for grade in sorted(numbers))
        warnings.append(
            f"{name}: numbers were read as grades: {meaning}. If they mean otherwise, use --label."
        )
        known = grades | known
    elif unknown:
        raise InputError(
            f"{found[unknown[0]]}: the label {unknown[0][:60]!r} is not on the scale "
            f"({', '.join(options.scale)}). "
            f"Say what each of {listing(repr(value[:60]) for value in unknown)} means, as in "
            f'--label "{unknown[0][:60]}={options.scale[-1]}", or give a new campaign its own --scale.'
        )
    return {value: known[label_key(value)] for value in found}


def _is_comment(answer: Answer, options: PairOptions) -> bool:
    return header_key(answer.question) in _COMMENT_QUESTIONS and answer.question != options.question


def label_key(label: str) -> str:
    # A minus sign is kept, as in -1, A- and --, where `header_key` would take it for a hyphen.
    if as_number(label) is not None:
        return cell_text(as_number(label))
    text = label.strip()
    return header_key(text) + "-" * (len(text) - len(text.rstrip("-")))
