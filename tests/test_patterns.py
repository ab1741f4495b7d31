import re
from pathlib import Path

import geosearch

POSSESSIVE_GROUP = re.compile(r"\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_group_is_repeated_possessively():
    """Before Python 3.11.5, as on Debian 12, `re` matches (?:…)*+ wrongly. (?>(?:…)*) means the same, and works."""
    sources = {path: path.read_text() for path in Path(geosearch.__file__).parent.rglob("*.py")}
    using_re = {path: source for path, source in sources.items() if "\nimport re\n" in source}
    assert using_re
    assert [path.name for path, source in using_re.items() if POSSESSIVE_GROUP.search(source)] == []
