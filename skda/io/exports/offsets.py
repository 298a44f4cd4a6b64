"""Offsets in characters, from tools that count otherwise."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable

from skda.io.exports.records import Mark, Record, Span, Tally
from skda.io.text.errors import InputError, quoted

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_BLANK = re.compile(r"\s+|\\n")  # Label Studio spells a span's line break as \n
_CHARACTERS, _UTF16 = "characters", "UTF-16 units"
_REACH = 20  # how far from its offsets a span's own text is looked for


def in_utf16(text: str) -> Callable[[int], int]:
    """Turns an offset in characters into one in UTF-16 units, as JavaScript counts."""
    wide = [found.end() for found in _ASTRAL.finditer(text)]
    return lambda offset: offset + bisect_right(wide, offset)


def _readings(text: str, marks: list[Mark]) -> dict[str, list[Mark]]:
    """The marks in characters, under each way of counting that makes a difference."""

    def moved(step: int, passed: list[int]) -> list[Mark]:
        def move(offset: int) -> int:
            return offset + step * bisect_right(passed, offset)

        return [mark._replace(start=move(mark.start), end=move(mark.end)) for mark in marks]

    readings = {_CHARACTERS: marks}
    if not text.isascii():
        wide = enumerate(_ASTRAL.finditer(text), 1)
        readings[_UTF16] = moved(-1, [found.end() + n for n, found in wide])
    if not unicodedata.is_normalized("NFC", text):  # as macOS may save it after annotation
        readings["composed characters"] = moved(1, _composed_away(text))
    if "\r\n" in text:
        breaks = enumerate(re.finditer("\r\n", text), 1)
        readings["characters with CR LF as one"] = moved(1, [m.end() - n for n, m in breaks])
    return {unit: new for unit, new in readings.items() if unit == _CHARACTERS or new != marks}


def _composed_away(text: str) -> list[int]:
    """For each accent that joins its letter, the offset after that letter in the composed text."""
    places: list[int] = []
    for found in re.finditer("(?s).[\u0300-\u036f\u3099\u309a]+", text):
        size = len(unicodedata.normalize("NFC", found.group()))
        places += [found.start() - len(places) + size] * (len(found.group()) - size)
    return places


def _is_as_said(text: str, mark: Mark) -> bool:
    found = text[mark.start : mark.end]
    return mark.surface is None or mark.surface == found or _plain(mark.surface) == _plain(found)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", _BLANK.sub("", text))


def _misfit(text: str, marks: list[Mark]) -> int:
    """How badly some marks suit a text: few begin or end in a space or in mid-word."""
    misfit = 0
    for mark in marks:
        found = text[mark.start : mark.end]
        misfit += 10 * (mark.end > len(text) or not _is_as_said(text, mark))
        misfit += found[:1].isspace() + found[-1:].isspace()
        misfit += sum(at > 0 and _is_in_word(text[at - 1 : at + 1]) for at in mark[:2])
    return misfit


def _is_in_word(pair: str) -> bool:
    if len(pair) < 2 or max(pair) >= "\u0e00":  # later scripts may lack spaces
        return False
    return all(unicodedata.category(character)[0] in "LMN" for character in pair)


def count_in_characters(records: list[Record], tally: Tally) -> None:
    """Give each record's marks the offsets that suit its text best.

    No export says how it counts. Where a text suits two ways alike, the file's others decide,
    and failing them the tool's habit.
    """
    doubtful, votes = [], Counter[str]()
    for record in records:
        if record.marks and len(readings := _readings(record.text, record.marks)) > 1:
            misfits = {unit: _misfit(record.text, marks) for unit, marks in readings.items()}
            best = [unit for unit, misfit in misfits.items() if misfit == min(misfits.values())]
            votes.update(best if len(best) == 1 else ())
            doubtful.append((record, {unit: readings[unit] for unit in best}))
    for record, readings in doubtful:
        habit = _UTF16 if record.prefers_utf16 else _CHARACTERS
        unit = max(readings, key=lambda unit: (votes[unit], unit == habit))
        record.marks = readings[unit]
        tally[f"read the offsets of {{}} texts as {unit}"] += unit != _CHARACTERS


def checked_spans(record: Record, tally: Tally) -> list[Span]:
    """A record's distinct spans in order, with no space at their ends."""
    text, spans = record.text, set()
    for mark in record.marks or ():
        if not _is_as_said(text, mark):
            mark = _found_nearby(record, mark)
            tally["moved {} spans a little, onto the text that they quote"] += 1
        start, end, kind, _ = mark
        if not 0 <= start <= end <= len(text):
            problem = f"the span {start}-{end} is not within its text of {len(text):,} characters."
            raise InputError(record.path, f"{problem} Mend it, or export again.", record.line)
        covered = text[start:end]
        if not (kept := covered.strip()):
            tally["left out {} spans that cover no text"] += 1
            continue
        tally["trimmed the spaces from the ends of {} spans"] += kept != covered
        start += covered.index(kept)
        spans.add((start, start + len(kept), kind))
    return sorted(spans)


def _found_nearby(record: Record, mark: Mark) -> Mark:
    surface = mark.surface or ""
    for shift in sorted(range(-min(_REACH, mark.start), _REACH + 1), key=abs):
        if record.text.startswith(surface, start := mark.start + shift):
            return mark._replace(start=start, end=start + len(surface))
    raise InputError(
        record.path,
        f"the span {mark.start}-{mark.end} should be {quoted(surface)}, but the text has "
        f"{quoted(record.text[mark.start : mark.end])} there. Give the text as it was annotated.",
        record.line,
    )
