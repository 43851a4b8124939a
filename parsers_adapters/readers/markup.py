"""HTML, XML, TEI, SGML and WikiExtractor's output: the text without the markup, a paragraph a line."""

import codecs
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from html.entities import name2codepoint
from typing import Any

from parsers_adapters.base.errors import DtError
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.elements import HtmlText, XmlText
from parsers_adapters.readers.formats import Format, Layout, Sample
from parsers_adapters.readers.text import read_text

FEED_BYTES = 1 << 20
# Where each word is an element, taking the plain ones off beforehand saves most of the parser's calls.
WORD_NAMES = ("w", "c", "pc", "wf", "tok")
_WORD = "|".join(WORD_NAMES).encode()
WORD_ELEMENT = re.compile(rb'<(?:%s)(?: [\w:]++="[^"\n]*+")*+>([^<]*+)</(?:%s)>' % (_WORD, _WORD))
PROLOG = re.compile(r"\s*<(?:\?xml|!DOCTYPE)", re.IGNORECASE)
DECLARED = re.compile(r"""\s*<\?xml[^>]*encoding=["']([\w-]+)|(?s:.*?)<meta[^>]*charset=["']?([\w-]+)""", re.IGNORECASE)
HTML_PAGE = re.compile(r"<(?:!doctype html|html)[\s>]", re.IGNORECASE)
HTML_ONLY = re.compile(r"<(?:a href|br|h[1-6]|li|span|script|style|td|img|em|strong|div class)[\s>/=]", re.IGNORECASE)
WIKI_DOCUMENT = re.compile(r"\s*<doc id=\"[^\"]*\"[^>\n]* (?:url|title)=.*>\s*\n")
WIKI_MARKUP = re.compile(
    r"</?(?:doc\b.*|(?:a|b|i|br|ref|templatestyles|nowiki|onlyinclude|h\d|ul|li|su[bp])\b[^<>\n]*)>"
)


@dataclass(frozen=True)
class Markup:
    dialect: str  # html, xml or sgml
    only: str | None = None  # the element that holds the text
    rootless: bool = False  # XML without a declaration may be a run of documents

    def __call__(self, chunks: Iterator[Chunk]) -> Iterator[bytes]:
        from lxml import etree

        target = HtmlText(self.only) if self.dialect == "html" else XmlText(self.only)
        parser = self.parser(target)
        try:
            parser.feed(b"<root>" if self.rootless else b"")
            for chunk in chunks:
                text = re.sub(rb"&(\w+);", _numbered, chunk.text) if self.dialect == "xml" else chunk.text
                if self.dialect != "html" and self.only not in WORD_NAMES:
                    text = b" ".join(WORD_ELEMENT.split(text))
                for start in range(0, len(text), FEED_BYTES):
                    parser.feed(text[start : start + FEED_BYTES])
                    yield target.take()
            parser.feed(b"</root>" if self.rootless else b"")
            parser.close()
        except etree.XMLSyntaxError as error:
            if self.dialect == "xml":
                raise DtError(
                    f"not well-formed XML: {error.msg}. Mend it, or read it leniently with --format sgml."
                ) from None
        yield target.take()

    def parser(self, target: Any) -> Any:
        from lxml import etree

        if self.dialect != "xml":
            return etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
        return etree.XMLParser(target=target, encoding="utf-8", resolve_entities="internal")


def _numbered(entity: re.Match[bytes]) -> bytes:
    """Documents rely on their DTD for entities such as &eacute;, and no DTD is fetched."""
    point = name2codepoint.get(entity[1].decode())
    return entity[0] if point is None else b"&#%d;" % point


def _is_markup(sample: Sample) -> bool:
    if "<" not in sample.text or sample.suffix in ("csv", "tsv"):
        return False
    if PROLOG.match(sample.text) or sample.suffix in ("html", "htm", "xhtml", "xml", "sgm", "sgml", "tei"):
        return True
    if first := re.match(r"\s*(?:<!--.*?-->\s*)*<([A-Za-z][\w:.-]*)(?:\s+[\w:-]+=[^<>]*)?>", sample.text, re.DOTALL):
        return f"</{first[1]}>" in sample.text or len(re.findall(r"</\w+>", sample.text)) > len(sample.lines) / 10
    closing = len(re.findall(r"</\w+>", sample.text))  # prose with tags all over it
    return "\t" not in sample.text and closing > max(2, 0.4 * sample.text.count("\n"), len(sample.text) / 500)


def _is_html(sample: Sample) -> bool:
    if not _is_markup(sample):
        return False
    if sample.suffix in ("html", "htm", "xhtml") or HTML_PAGE.search(sample.text, 0, 1000):
        return True
    fragment = re.match(
        r"\s*<(?:p|div|body|head|h\d|ul|table|article|section|meta|title|a|span|!--)\b", sample.text, re.I
    )
    return bool(fragment and HTML_ONLY.search(sample.text))


def _is_xml(sample: Sample) -> bool:
    if not _is_markup(sample):
        return False
    if sample.text.lstrip().startswith("<?xml"):
        return True
    from lxml import etree

    with suppress(etree.XMLSyntaxError):
        text = re.sub(rb"&\w+;", b"", sample.text.encode())
        parser = Markup("xml").parser(XmlText(None))
        parser.feed(text if PROLOG.match(sample.text) else b"<root>" + text)
        # A bare & leaves the parser waiting, and elements that are never closed are no fault before the end.
        opened = set(re.findall(r"<([\w:]+)(?:\s[^>]*)?(?<!/)>", sample.text))
        unclosed = [name for name in opened if sample.text.count(f"<{name}>") > 1 and f"</{name}>" not in sample.text]
        return not unclosed and not re.search(rb"&(?!#)", re.sub(rb"(?s)<!\[CDATA\[.*?]]>", b"", text))
    return False


def _layout(dialect: str, sample: Sample) -> Layout:
    only = sample.settings.column
    if only is None and dialect != "html" and re.search(r"<(?:\w+:)?text(?:\s[^>]*)?(?<!/)>", sample.text, re.I):
        only = "text"
    description = "the text without the markup" + (f", within <{only}>" if only else "")
    reader = Markup(dialect, only and only.lower(), dialect == "xml" and not PROLOG.match(sample.text))
    return Layout(
        "text", description, read_text, extract=reader, options=("column",), encoding=_declared(sample), bulk=2
    )


def _declared(sample: Sample) -> str | None:
    with suppress(LookupError):
        if found := DECLARED.match(sample.text[:2000]):
            name = codecs.lookup(found[1] or found[2]).name
            if "<".encode(name) == b"<":  # or the declaration could not have been read
                return {"iso8859-1": "cp1252", "ascii": "utf-8"}.get(name, name)  # as browsers take them
    return None


def _wiki_text(chunk: Chunk) -> bytes:
    """WikiExtractor escapes what is left of the articles' own markup."""
    return WIKI_MARKUP.sub("", html.unescape(chunk.text.decode())).encode()


def _is_wiki(sample: Sample) -> bool:
    return bool(WIKI_DOCUMENT.match(sample.text)) and not re.search(r"</(?:p|s|text|title)>", sample.text)


HTML = Format(_is_html, partial(_layout, "html"))
XML = Format(_is_xml, partial(_layout, "xml"))
SGML = Format(_is_markup, partial(_layout, "sgml"))
WIKIEXTRACTOR = Format(_is_wiki, Layout("text", "WikiExtractor's articles", read_text, prepare=_wiki_text))
