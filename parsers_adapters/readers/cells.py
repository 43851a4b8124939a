"""The text in the cells of a table or of JSON Lines. Reviews, posts and mail often come there with their HTML.

Most cells are no HTML, so a parser would take too much: `a<b and c>d`, `List<String>` or `<unk>`. Only whole tags
of HTML's own elements go.
"""

import html
import re
from collections.abc import Sequence
from html.entities import html5

from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.readers.elements import HTML_ROLES, INLINE, SPACE
from parsers_adapters.readers.text import ESCAPED

BLOCKS = """address article aside blockquote body br caption center dd details div dl dt figcaption figure footer form
    h1 h2 h3 h4 h5 h6 header hr html li link main meta o:p ol p section summary table tbody td tfoot th thead tr ul"""
# What stands in place of each element's tags.
GAPS = dict.fromkeys(BLOCKS.encode().split(), b"\n") | {
    name.encode(): {INLINE: b"", SPACE: b" "}.get(role, b"\n") for name, role in HTML_ROLES.items()
}

ATTRIBUTE = rb"""\s++[\w:-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++))?+"""
TAG = re.compile(rb"</?([A-Za-z][\w:]*+)((?:%s){0,99}+)\s*+/?>|<!(?i:doctype html)[^<>]*>" % ATTRIBUTE)
HIDDEN = re.compile(rb"<(script|style)(?:\s[^<>]*)?>.*?(</\1>|\Z)|<!--.*?(-->|\Z)", re.IGNORECASE | re.DOTALL)
ENTITY = re.compile(rb"&(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,31});")


def lines_of_cells(cells: Sequence[bytes], settings: ReadSettings) -> bytes:
    """The cells one below the other, without their HTML."""
    text = b"\n".join(cells)
    return b"\n".join(map(_without_html, cells)) if may_hold_html(text, settings) else text


def may_hold_html(text: bytes, settings: ReadSettings) -> bool:
    """Text that is tokenized already stays as it is."""
    return settings.tokenizer == "words" and (b"<" in text or b"&" in text)


def _without_html(cell: bytes) -> bytes:
    if b"<" in cell:
        cell = TAG.sub(_gap, HIDDEN.sub(_unless_open, cell))
    return ENTITY.sub(_character, cell) if b"&" in cell else cell


def _unless_open(hidden: re.Match[bytes]) -> bytes:
    """A `<script>` that is never closed is being talked about."""
    return b" " if hidden[2] or hidden[3] else hidden[0]


def _gap(tag: re.Match[bytes]) -> bytes:
    if tag[2] and b"=" not in tag[2]:  # words, and no attributes
        return tag[0]
    return GAPS.get((tag[1] or b"html").lower(), tag[0])


def _character(entity: re.Match[bytes]) -> bytes:
    """The commonest are left to `read_text`, which decodes them in all prose. Twice would be wrong."""
    is_known = entity[1].startswith(b"#") or f"{entity[1].decode()};" in html5
    if entity[1] in ESCAPED or not is_known:
        return entity[0]
    return html.unescape(entity[0].decode()).replace("\ufeff", "").encode()
