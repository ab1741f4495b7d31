"""Turns a server's answer into a service, or says what it is instead."""

from collections.abc import Callable

from geosearch.ogc import ows, wfs, wms
from geosearch.ogc.document import Document, read_document
from geosearch.ogc.encoding import without_utf_16
from geosearch.ogc.opening import find_root
from geosearch.ogc.records import Service

_READERS: dict[str, Callable[[Document], Service]] = {
    **dict.fromkeys(wms.ROOTS, wms.read),
    **dict.fromkeys(wfs.ROOTS, wfs.read),
    **dict.fromkeys(ows.EXCEPTION_ROOTS, ows.raise_exception_report),
}


def read_service(data: bytes) -> Service:
    """Raises NotAService, or its subclass ExceptionReport, for anything but a whole capabilities document."""
    data = without_utf_16(data)
    root = find_root(data, _READERS)
    return read_document(data, root, _READERS[root.name])
