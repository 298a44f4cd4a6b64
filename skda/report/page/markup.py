"""HTML in which every string is escaped, unless it was built here."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

_LONGEST_TEXT = 400
_LONGEST_WORD = 12


class Markup(str):
    """Text that is HTML already."""


def element(tag: str, *children: Any, **attributes: Any) -> Markup:
    """An element; ``class_`` gives the attribute ``class``, and ``aria_label`` ``aria-label``."""
    written = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for name, value in attributes.items()
    )
    inner = "".join(c if isinstance(c, Markup) else escape(str(c)) for c in children)
    return Markup("<br>" if tag == "br" else f"<{tag}{written}>{inner}</{tag}>")


def table(header: Sequence[str], rows: Iterable[Sequence], numeric: Sequence[int] = ()) -> Markup:
    """A table, with the columns in ``numeric`` set to the right."""

    def line(tag: str, cells: Sequence) -> Markup:
        kinds = ({"class_": "number"} if at in numeric else {} for at in range(len(cells)))
        return element("tr", *(element(tag, c, **k) for c, k in zip(cells, kinds, strict=True)))

    body = element("tbody", *(line("td", row) for row in rows))
    return element(
        "div", element("table", element("thead", line("th", header)), body), class_="wide"
    )


def command(line: str) -> Markup:
    """A command, which wraps between its words but not at an option's hyphens."""
    parts = re.split(r"(?<!\S)(-\S+)", line)
    return element("code", *(element("span", p) if p.startswith("-") else p for p in parts))


def bar(share: float, kind: str, label: str) -> Markup:
    """A bar that fills some share of its cell, and a label after it."""
    filled = element("span", class_=f"bar {kind}", style=f"width:{75 * share:.1f}%")
    return element("div", filled, element("span", label), class_="bar-row")


def users_text(text: str) -> Markup:
    """A user's text, cut to fit, and kept from turning its neighbours right to left."""
    shown = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT].rstrip() + "…"
    return element("bdi", shown, class_="long" if len(text) > _LONGEST_WORD else "short")
