"""WMTS 1.0, by key-value pairs or REST."""

from dataclasses import replace

from geosearch.ogc.crs import crs_names
from geosearch.ogc.document import Document
from geosearch.ogc.elements import MAX_LINE, Children, Element, attribute, distinct, line, local_name, text
from geosearch.ogc.footprints import FootprintReader
from geosearch.ogc.layers import Draft, LayerTree
from geosearch.ogc.ows import describe_service
from geosearch.ogc.records import Service, ServiceType
from geosearch.ogc.times import read_time


def read(document: Document) -> Service:
    tree = LayerTree(document.warnings)
    footprints = FootprintReader(document.warnings)
    grids_of_layers: list[tuple[Draft, tuple[str, ...]]] = []
    formats: dict[str, None] = {}
    template = None
    for event, element in document.stream("Layer"):
        if event == "end" and local_name(element) == "Layer":
            fields = Children(element)
            grids_of_layers.append((_read_layer(document, tree, footprints, fields), _linked_grids(fields)))
            formats.update(dict.fromkeys(map(line, fields.all("Format"))))
            template = template or _tile_template(fields)
    crs_of_grids = _crs_of_grids(document.root)
    for draft, grids in grids_of_layers:
        draft.crs = distinct(crs_of_grids.get(grid, "") for grid in grids)
    service = describe_service(document, ServiceType.WMTS, tree, "GetTile")
    return replace(service, formats=distinct(formats), advertised_url=service.advertised_url or template)


def _read_layer(document: Document, tree: LayerTree, footprints: FootprintReader, fields: Children) -> Draft:
    draft = tree.add()
    tree.describe(draft, fields, "Identifier")
    draft.footprint = footprints.read(fields, draft.label, own_crs=None, in_crs_order=True)
    for dimension in map(Children, fields.all("Dimension")):
        if (dimension.line("Identifier") or "").lower() == "time":
            draft.time = read_time(",".join(map(text, dimension.all("Value"))), draft.label, document.warnings)
    if not draft.name:
        document.warnings.add("a layer without a name was left out", draft.title)
    return draft


def _linked_grids(layer: Children) -> tuple[str, ...]:
    return distinct(line(grid) for link in layer.all("TileMatrixSetLink") for grid in link.iterfind("{*}TileMatrixSet"))


def _tile_template(layer: Children) -> str | None:
    tiles = (each for each in layer.all("ResourceURL") if attribute(each, "resourcetype").lower() == "tile")
    return next((url for each in tiles if 0 < len(url := attribute(each, "template")) <= MAX_LINE), None)


def _crs_of_grids(root: Element) -> dict[str | None, str]:
    grids = map(Children, root.iter("{*}TileMatrixSet"))
    return {grid.line("Identifier"): crs[0] for grid in grids if (crs := crs_names(grid.all("SupportedCRS")))}
