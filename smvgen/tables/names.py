"""Columns as users name them: in any letter case, by number, or as a message printed them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from smvgen.errors import InputError, option
from smvgen.quoting import printable, shown


def find_columns(names: Sequence[str], wanted: Sequence[str], keyword: str) -> list[int]:
    """The place of each wanted column."""
    places = []
    for name, found in zip(wanted, places_named(names, wanted), strict=True):
        found = found or _places_meant(names, folded(name))
        if len(found) != 1:
            problem = "several columns are" if found else "no column is"
            known = listed([names[place] for place in found] or names)
            raise InputError(
                f"{option(keyword)}: {problem} named {shown(name)}. Choose from {known}."
            )
        places += found
    return places


def places_named(names: Sequence[str], wanted: Sequence[str]) -> Iterator[list[int]]:
    """For each wanted name, the columns that have it, exactly or else in any letter case."""
    exact = {name: [place] for place, name in enumerate(names)}
    alike = defaultdict(list)
    if not exact.keys() >= set(wanted):
        for place, name in enumerate(names):
            for key in {folded(name), folded(name).removesuffix(f" (column {place + 1})")}:
                alike[key].append(place)
    return (exact.get(name) or alike[folded(name)] for name in wanted)


def rejoined(names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """A command line parts names at commas. Pieces that only make sense together are one name."""
    wanted = list(wanted)
    if len(wanted) < 2:
        return wanted
    known = set(map(folded, names))
    for name in (name for name in names if "," in name):
        for spelling in _as_printed(name):
            pieces = [piece.strip() for piece in spelling.split(",")]
            for start in range(0 if set(pieces) <= known else len(wanted)):
                stretch = slice(start, start + len(pieces))
                if list(map(folded, wanted[stretch])) == pieces:
                    wanted[stretch] = [name]
    return wanted


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listed(names: Sequence[str], most: int = 30) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + rest


def _places_meant(names: Sequence[str], text: str) -> list[int]:
    """By number from 1, as printed, or by one of an encoded column's features, such as car=NO."""
    numbered = [place for place in range(len(names)) if text == str(place + 1)]
    printed = [place for place, name in enumerate(names) if text in _as_printed(name)]
    encoded = [place for place, name in enumerate(names) if text.startswith(f"{folded(name)}=")]
    return numbered or printed or encoded


def _as_printed(name: str) -> set[str]:
    """Messages escape line breaks, and cut long names short."""
    return {folded(spelling) for spelling in (name, printable(name), shown(name)[1:-1])}
