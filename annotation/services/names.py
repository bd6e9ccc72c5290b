"""Names that people choose. They stand in addresses and on command lines."""

import unicodedata

from annotation.errors import Refused


def checked_name(name: str, what: str, limit: int = 100) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if not name.strip("."):
        raise Refused(f"The {what} needs a name.")
    if len(name) > limit:
        raise Refused(f"The {what}'s name has {len(name)} characters. Use at most {limit}.")
    for character in name:
        if character in "/\\" or unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp"):
            raise Refused(f"The {what}'s name holds {character!r}. Leave out slashes and control characters.")
    return name
