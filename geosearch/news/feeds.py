"""Reads RSS and Atom."""

import html
import io
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from lxml import etree

from geosearch.news.addresses import address
from geosearch.news.dates import first_date
from geosearch.news.posts import is_cut_short, title_from
from geosearch.news.prose import collapse, plain_text, printable
from geosearch.news.records import Item, ItemList

_ROOT = re.compile(r"<(rss|(?:\w{1,9}:)?feed|rdf:RDF|html|body)[\s>]", re.IGNORECASE)
_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?:#?\w{1,30};)?", re.DOTALL)


def read_feed(url: str, source: str) -> ItemList | None:
    """Return None if the source is neither RSS nor Atom."""
    root = _ROOT.search(source, 0, 10_000)
    if root is None or root[1].lower() in ("html", "body"):
        return None
    import feedparser  # type: ignore[import-untyped]

    try:
        # A stream, because feedparser takes bytes or a string for a file name or an address.
        stream = io.BytesIO(_well_formed(source[root.start() :]))
        parsed = feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)
    except (etree.XMLSyntaxError, ValueError, LookupError, TypeError, AttributeError, AssertionError):
        # feedparser's handlers trip over elements in places where they don't belong.
        return ItemList()
    following = (link.get("href", "") for link in parsed.feed.get("links", []) if link.get("rel") == "next")
    return ItemList(
        title=collapse(_text(parsed.feed.get("title_detail"))),
        items=[item for entry in parsed.entries if (item := _item(entry, url))],
        next=next((page for href in following if (page := address(href, url)) != address(url, url)), None),
    )


def _well_formed(source: str) -> bytes:
    """Mend a feed first: feedparser can take quadratic time over a broken one, and over many categories."""
    escaped = _AMPERSAND.sub(lambda match: match[1] or html.escape(html.unescape(match[0])), source)
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, remove_comments=True)
    root = etree.fromstring(printable(escaped).encode(), parser)
    etree.strip_elements(root, "{*}category", "{*}subject", "{*}keywords", "{*}tags")
    return etree.tostring(root, encoding="utf-8")


def _item(entry: Any, base: str) -> Item | None:
    links = {link.get("rel"): link.get("href") for link in reversed(entry.get("links", []))}
    permalink = entry.get("id") if "://" in entry.get("id", "") else None
    references = (entry.get("feedburner_origlink"), links.get("alternate"), permalink, links.get("enclosure"))
    url = next((url for reference in references if reference and (url := address(reference, base))), None)
    if url is None:
        return None
    title = collapse(_text(entry.get("title_detail")))
    content = max(map(_text, entry.get("content", [])), key=len, default="")
    text = content or _text(entry.get("summary_detail"))
    is_post = not title
    updated = _date(entry, "updated")
    return Item(
        url=url,
        title=title or title_from(text),
        published=_date(entry, "published") or updated,
        text=text,
        complete=bool(text) and (is_post or (bool(content) and not is_cut_short(text))),
        revision=updated.isoformat() if updated else "",
    )


def _text(detail: Any) -> str:
    if not isinstance(detail, dict):
        return ""
    value = str(detail.get("value", ""))
    return plain_text(value) if "html" in detail.get("type", "") else printable(value).strip()


def _date(entry: Any, name: str) -> datetime | None:
    # Read as a plain dict, since feedparser answers for a missing `updated` with `published`.
    written = str(dict.get(entry, name, ""))[:100]
    try:
        date = parsedate_to_datetime(written)
    except (ValueError, OverflowError):
        return first_date(written)
    return date.replace(tzinfo=date.tzinfo or UTC) if 1900 < date.year < 2100 else None
