"""Finds an article's headline."""

import re

from geosearch.news.addresses import local_part
from geosearch.news.document import Document, names
from geosearch.news.prose import Element, collapse, label, width
from geosearch.news.rows import TITLE_NAMES

_SEPARATOR = re.compile(r"\s[-–—|»·:]+\s|\s?[|｜_]\s?|--+|(?<=[\u2e80-\ud7af》”）])-|-(?=[\u2e80-\ud7af]{3})")
_SITE = re.compile(r".{0,16}(?:[网網厅廳局部]|[网網]站|政府|[论論][坛壇]|委员会|门户)|Powered by .*")
_WEIGHTS = {"h1": 3.0, "h2": 1.5, "h3": 1.0}


def find_headline(page: Document, furniture: set[Element], expression: str | None) -> str:
    for node in page.select(expression) if expression else []:
        if title := collapse(node) if isinstance(node, str) else label(node) or collapse(node.get("content", "")):
            return title
    # China's standard for government sites asks for this one.
    if page.meta.get("articletitle"):
        return page.meta["articletitle"]
    declared = page.meta.get("og:title") or page.title
    sites = {page.meta.get("og:site_name"), page.meta.get("sitename"), page.meta.get("columnname")}
    sites |= {link.label for link in page.links if local_part(link.url) == "/"}
    parts = [part for part in map(str.strip, _SEPARATOR.split(declared)) if part]
    own = [part for part in parts if part not in sites and not _SITE.fullmatch(part)]
    # The last of several parts is the site's name, unless it is far longer than the first.
    if len(own) > 1 and own[-1] == parts[-1] and width(own[-1]) < 2 * width(own[0]):
        sites.add(own.pop())
    guess = max(own, key=width, default="")

    scores = {guess: 2.5 + _length(guess)} if guess else {}
    for element in page.elements:
        if element in furniture or element.tag == "title" or not (weight := _weight(element, guess)):
            continue
        text = label(element)
        if text and text not in sites and len(text) < 300 and not (text in declared and _SITE.fullmatch(text)):
            is_declared = text in declared or text in page.title
            scores[text] = max(scores.get(text, 0), weight + _length(text) * (3 if is_declared else 1) + is_declared)
    return max(scores, key=lambda text: scores[text], default=declared)


def _weight(element: Element, guess: str) -> float:
    if element.get("id") == "thread_subject" or element.get("itemprop") == "headline":
        return 6
    weight = _WEIGHTS.get(str(element.tag), 0)
    if TITLE_NAMES.search(names(element)) and not any(child.tag in ("div", "p", *_WEIGHTS) for child in element):
        weight = max(weight + 0.5, 1.5)
    return weight or float(bool(guess) and (element.text or "").strip() == guess) or 0.1 * _stands_out(element)


def _stands_out(element: Element) -> bool:
    """Old pages have no headings, only a cell of bold or large type."""
    parent = element.getparent()
    if element.tag not in ("b", "strong", "font") or parent is None or parent.tag == "p":
        return False
    return len(parent) == 1 and not (parent.text or "").strip() and not (element.tail or "").strip()


def _length(text: str) -> float:
    return min(width(text), 45) / 30
