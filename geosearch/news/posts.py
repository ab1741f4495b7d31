"""What the text of a feed's entry tells about it."""

import re
import textwrap

_LONGEST_TITLE = 80
_CUT_SHORT = re.compile(
    r"(?:…|\.\.\.)\W{0,3}$|read more|continue reading|weiterlesen|lire la suite|leer más|[阅閱][读讀]全文|查看全文",
    re.IGNORECASE,
)


def title_from(text: str) -> str:
    start = text.partition("\n")[0]
    if len(start) <= _LONGEST_TITLE:
        return start
    return "".join(textwrap.wrap(start[: _LONGEST_TITLE * 2], _LONGEST_TITLE - 1)[:1]) + "…"


def is_cut_short(text: str) -> bool:
    return bool(_CUT_SHORT.search(text[-200:]))
