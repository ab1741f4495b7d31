"""Gathers layers as a document streams past, then works out what each inherits."""

from dataclasses import dataclass
from itertools import chain, islice

from geosearch.ogc.elements import MAX_LINE, Children, distinct
from geosearch.ogc.footprints import Footprint, inherit
from geosearch.ogc.records import Layer, NotAService, TimeExtent
from geosearch.ogc.warnings import Warnings

MAX_LAYERS = 500_000
# Without a limit, a group with thousands of CRSs would pass a copy to each of thousands of layers.
MAX_EXTRA_CRS = 100


@dataclass(slots=True)
class Draft:
    """What a layer, or a group without a name, says about itself."""

    parent: "Draft | None"
    name: str | None = None
    title: str | None = None
    abstract: str | None = None
    keywords: tuple[str, ...] = ()
    footprint: Footprint | None = None
    crs: tuple[str, ...] = ()
    time: TimeExtent | None = None

    @property
    def label(self) -> str | None:
        return self.name or self.title


class LayerTree:
    def __init__(self, warnings: Warnings) -> None:
        self._warnings = warnings
        self._drafts: list[Draft] = []

    def add(self, parent: Draft | None = None) -> Draft:
        """Takes the next place in document order. A parent is added before its children."""
        if len(self._drafts) == MAX_LAYERS:
            raise NotAService(f"too large: over {MAX_LAYERS:,} layers")
        self._drafts.append(Draft(parent))
        return self._drafts[-1]

    def describe(self, draft: Draft, fields: Children, *name_tags: str) -> None:
        """Fills in what every kind of XML document writes alike. The names in lower case are those of WCS 1.0."""
        self.name(draft, fields.identifier(*name_tags))
        draft.title = fields.line("Title", "label")
        draft.abstract = fields.prose("Abstract", "description")
        draft.keywords = fields.keywords()

    def name(self, draft: Draft, name: str | None) -> None:
        if name and len(name) > MAX_LINE:
            self._warnings.add(f"left out, as its name is over {MAX_LINE:,} characters long", name)
        else:
            draft.name = name

    def finish(self) -> tuple[tuple[str, ...], tuple[Layer, ...]]:
        """The CRSs that all named layers share, and those layers. Each draft is freed as its layer is made."""
        shared = self._shared_crs()
        listed: dict[str, None] = {}
        layers = []
        self._drafts.reverse()
        while self._drafts:
            draft = self._drafts.pop()
            if len(listed) < len(shared):
                listed.update(dict.fromkeys(filter(shared.__contains__, draft.crs)))
            self._inherit(draft, shared)
            if draft.name:
                box = draft.footprint.box if draft.footprint else None
                layers.append(
                    Layer(draft.name, draft.title, draft.abstract, draft.keywords, box, draft.crs, draft.time)
                )
        return tuple(listed), tuple(layers)

    def _inherit(self, draft: Draft, shared: set[str]) -> None:
        extra = tuple(islice((name for name in draft.crs if name not in shared), MAX_EXTRA_CRS + 1))
        if parent := draft.parent:
            draft.footprint = inherit(draft.footprint, parent.footprint)
            draft.time = draft.time or parent.time
            extra = distinct(chain(extra, parent.crs)) if extra else parent.crs
        if len(extra) > MAX_EXTRA_CRS:
            self._warnings.add(f"only {MAX_EXTRA_CRS} of its additional CRSs are kept", draft.label)
        draft.crs = extra[:MAX_EXTRA_CRS]

    def _shared_crs(self) -> set[str]:
        """Works upwards from the leaves, so that no layer's full list is ever built."""
        shared_below: dict[int, set[str]] = {}
        for draft in reversed(self._drafts):
            shared = shared_below.pop(id(draft), None)
            if draft.name:
                shared = set()
            if shared is not None:
                shared.update(draft.crs)
                siblings = shared_below.get(id(draft.parent))
                shared_below[id(draft.parent)] = shared if siblings is None else siblings & shared
        return shared_below.get(id(None), set())
