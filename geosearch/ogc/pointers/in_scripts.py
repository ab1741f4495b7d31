"""Addresses in JavaScript, which is read and never run, and in any other text."""

import re
from collections.abc import Iterator

from geosearch.ogc.pointers.mentions import Mention, written_in

_ADDRESS = r"(?:https?:/|\.{0,2})/[^\"'`\s<>]{0,4000}"
_LITERAL = re.compile(
    rf"[\"'`]({_ADDRESS}|[\w.-]{{1,100}}(?:/[\w./-]{{0,200}})?(?:\.json|\?[^\"'`\s]{{0,4000}}))[\"'`]"
)
_CONSTANT = re.compile(rf"(?<![\w$])([\w$]{{1,40}})\s{{0,9}}[=:]\s{{0,9}}[\"'`]({_ADDRESS})[\"'`]")
_USE = re.compile(
    r"(?<![\w$])(?P<joined>[\w$]{1,40}) ?\+ ?(?P<quote>[\"'`])|\$\{(?P<inserted>[\w$]{1,40})\}"
    r"|(?P<call>(?:url ?:|wms\()\s{0,40})(?P<passed>[\w$]{1,40})(?=\s{0,40}[,)}])"
)
_MAX_USES = 2000
_ESCAPES = re.compile(r"\\(?:/|u002[fF])")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_TYPE_AFTER = re.compile(r"[^{};]{0,120}?\btype[\"']?\s?:\s?[\"'](\w+)")
_LABEL_LENGTH = 160


def mentions(script: str) -> Iterator[Mention]:
    script = _with_constants(_ESCAPES.sub("/", script).replace("\\u0026", "&"))
    end = 0
    for literal in _LITERAL.finditer(script):
        # The call that takes the address names the protocol: L.tileLayer.wms(…), new TileWMS({url: …}).
        before = script[max(end, literal.start() - _LABEL_LENGTH) : literal.start()].rpartition(";")[2]
        after = _TYPE_AFTER.match(script, literal.end())
        yield Mention(literal[1], f"{after[1] if after else ''} {_HUMP.sub(' ', before)}")
        end = literal.end()
    yield from written_in(script)


def _with_constants(script: str) -> str:
    """Write out addresses that are kept in a variable, as in `base + "/wms"`."""
    constants = dict(_CONSTANT.findall(script))

    def written_out(use: re.Match[str]) -> str:
        if not (address := constants.get(use["joined"] or use["inserted"] or use["passed"])):
            return use[0]
        return f'{use["call"]}"{address}"' if use["call"] else f"{use['quote'] or ''}{address}"

    return _USE.sub(written_out, script, count=_MAX_USES) if constants else script
