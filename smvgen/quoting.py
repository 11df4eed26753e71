"""Users' text in a line of output: as it was typed, but unable to forge or reorder the line."""

import unicodedata

# Persian, Indic scripts, Thai and emoji need these. They have no width and no direction.
_JOINERS = "\u00ad\u180e\u200b\u200c\u200d\u2060"


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if _is_harmless(c) else c.encode("unicode_escape").decode() for c in text)


def shown(text: str) -> str:
    """Quoted, and cut to fit a message."""
    quote = '"' if "'" in text and '"' not in text else "'"
    return quote + printable(text if len(text) <= 40 else text[:39] + "…") + quote


def _is_harmless(character: str) -> bool:
    is_space = unicodedata.category(character) == "Zs"
    return character.isprintable() or is_space or character in _JOINERS
