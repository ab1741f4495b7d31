"""Finds the part of a page that holds the most prose."""

import re
from collections import defaultdict
from itertools import islice

from geosearch.news.prose import INLINE, UNSEEN, Element, is_data_row, width

BYLINE = re.compile(
    r"(?:[发發][布佈](?:[时時][间間]|日期)|[时時][间間]|日期|[来來]源|作者|点击|浏览(?:次数|量))\s?[:：]"
)
_IMPRINT = re.compile(r"©|版[权權]所有|ICP|主办单位|^地址[:：]|[Cc]opyright")
_PUNCTUATED = re.compile(r"[。，！？]|[.,!?](?:\s|$)")
_PARTS_OF_TEXT = INLINE | {"p", "br", "h2", "h3", "h4", "blockquote", "ul", "ol", "li", "table", "thead", "tbody", "tr"}


def densest_block(root: Element) -> Element:
    scores = _prose_by_block(root)
    best = max(scores, key=lambda block: scores[block], default=root)
    if best.tag == "td":
        return best
    # Some editors wrap every paragraph or section in the same way, and forums every post.
    levels = 3 if best.get("class") else 1
    least = max(scores[best] / 10, 15)
    twins = (b for b, score in scores.items() if score > least and b is not best and _kind(b) == _kind(best))
    shared = {parent for twin in twins for parent in islice(twin.iterancestors(), levels)}
    return next((parent for parent in islice(best.iterancestors(), levels) if parent in shared), best)


def is_prose(text: str) -> bool:
    return _prose(text) >= width(text)


def _prose_by_block(root: Element) -> dict[Element, float]:
    """Credit text outside links to the block whose paragraphs, lists and tables it is in."""
    scores: dict[Element, float] = defaultdict(float)
    blocks: dict[Element | None, Element] = {None: root}
    data_rows = set(filter(is_data_row, root.iter("tr")))
    linked: set[Element | None] = set()
    for element in root.iter():
        parent = element.getparent()
        is_part = element.tag in _PARTS_OF_TEXT or parent in data_rows or _stands_for_paragraph(element)
        blocks[element] = blocks[parent] if is_part else element
        if element.tag == "a" or parent in linked:
            linked.add(element)
        elif element.tag not in UNSEEN and element.tag != "h1":
            scores[blocks[element]] += _prose(element.text)
        if parent not in linked:
            scores[blocks[parent]] += _prose(element.tail)
    return scores


def _stands_for_paragraph(element: Element) -> bool:
    """Some editors write a bare <div> for each paragraph."""
    return _is_bare(element) and (_is_bare(element.getprevious()) or _is_bare(element.getnext()))


def _is_bare(element: Element | None) -> bool:
    if element is None or element.tag not in ("div", "section") or element.get("class") or element.get("id"):
        return False
    return all(child.tag in INLINE or child.tag == "br" for child in element) and not element.xpath("parent::body")


def _prose(text: str | None) -> float:
    text = (text or "").strip()
    if not text or (len(text) < 200 and (BYLINE.match(text) or _IMPRINT.search(text))):
        return 0
    return width(text) * (1 if _PUNCTUATED.search(text) else 0.2)


def _kind(block: Element) -> tuple[object, ...]:
    return block.tag, block.get("class"), block.get("id", "").rstrip("0123456789")
