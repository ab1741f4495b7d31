"""WMS 1.0 to 1.3."""

from geosearch.ogc.crs import crs_names
from geosearch.ogc.document import Document
from geosearch.ogc.elements import Children, Element, attribute, text
from geosearch.ogc.footprints import FootprintReader
from geosearch.ogc.layers import Draft, LayerTree
from geosearch.ogc.ows import describe_service
from geosearch.ogc.records import Service, ServiceType, TimeExtent
from geosearch.ogc.times import read_time
from geosearch.ogc.warnings import Warnings

ROOTS = ("WMS_Capabilities", "WMT_MS_Capabilities")


def read(document: Document) -> Service:
    tree = LayerTree(document.warnings)
    footprints = FootprintReader(document.warnings)
    open_layers: list[Draft] = []
    # Tile caches repeat every layer as a TileSet. Those are streamed only to be freed.
    for event, element in document.stream("Layer", "TileSet"):
        if not _is_layer(element):
            continue
        if event == "start":
            open_layers.append(tree.add(open_layers[-1] if open_layers else None))
        else:
            _read_layer(document, tree, footprints, open_layers.pop(), Children(element))
    return describe_service(document, ServiceType.WMS, tree, "GetMap", "Map")


def _is_layer(element: Element) -> bool:
    """Vendors' own sections use the name for other things."""
    sections = element.iterancestors("{*}VendorSpecificCapabilities", "{*}ExtendedCapabilities")
    return str(element.tag).endswith("Layer") and next(sections, None) is None


def _read_layer(
    document: Document, tree: LayerTree, footprints: FootprintReader, draft: Draft, fields: Children
) -> None:
    tree.describe(draft, fields, "Name")
    draft.crs = crs_names(fields.all("CRS", "SRS"))
    only_crs = draft.crs[0] if len(draft.crs) == 1 else None
    draft.footprint = footprints.read(fields, draft.label, only_crs, _follows_crs_axis_order(document))
    draft.time = _time(fields, draft.label, document.warnings)
    if any(link.get("type") is None for link in fields.all("MetadataURL")):
        document.warnings.add("a <MetadataURL> has no type", draft.label)


def _follows_crs_axis_order(document: Document) -> bool:
    version = document.version
    return version >= "1.3" if version else document.root_name == "WMS_Capabilities"


def _time(fields: Children, label: str | None, warnings: Warnings) -> TimeExtent | None:
    """WMS 1.3 has the values in Dimension. Before it, Dimension only declares them and Extent holds them."""
    times = (each for each in fields.all("Extent", "Dimension") if attribute(each, "name").lower() == "time")
    return next(filter(None, (read_time(text(each), label, warnings) for each in times)), None)
