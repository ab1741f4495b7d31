"""The small map or single feature that a check asks for, since capabilities often outlive the data."""

import re
from dataclasses import replace

from geosearch.health.checkup import Checkup, Notes
from geosearch.net.failures import Failure, FetchError, status_error
from geosearch.net.fetcher import Response
from geosearch.ogc.addresses import service_address
from geosearch.ogc.reader import read_service
from geosearch.ogc.records import ExceptionReport, NotAService, Service, ServiceType
from geosearch.ogc.samples import Sampler
from geosearch.store.layer_rows import listed_layers

_PIXELS = 64
_WEB_PAGE = re.compile(rb"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)", re.IGNORECASE)
# A cache need not hold every tile of its grid, and a collection of coverages has no items.
_NO_FAULT = {ServiceType.WMTS: (204, 404), ServiceType.OGCAPI: (400, 404)}
# ArcGIS answers 200, and puts its own status in the body.
_ARCGIS_REFUSALS = ("403", "498", "499")
# The layer is there, but can't be asked for just one feature.
_ARCGIS_NO_PAGING = "Pagination is not supported"


def choose_sample(notes: Notes, service: Service, answered: str) -> None:
    """Keep to the same layer while it is listed. A new choice is the last with a footprint, which is no group."""
    layers = listed_layers(service)
    layer = max(reversed(layers), key=lambda layer: (layer.name == notes.layer, bool(layer.bbox)), default=None)
    notes.layer, notes.samples = layer.name if layer else None, []
    if layer and (layer.tile or service.type != ServiceType.WMTS):
        address = service_address(service.type, answered)
        samples = [
            Sampler(told, layer, address, _PIXELS, features=1).request()
            for told in (service, replace(service, advertised_url=None))
        ]
        notes.samples = list(dict.fromkeys(sample.url for sample in samples))
        notes.wants_picture = samples[0].media_type.startswith("image/")


def fault_in_sample(response: Response, checkup: Checkup) -> FetchError | None:
    if checkup.type and response.status in _NO_FAULT.get(checkup.type, ()):
        return None
    complaint = _complaint(response)
    if complaint and checkup.type == ServiceType.ARCGIS:
        if complaint.partition(":")[0] in _ARCGIS_REFUSALS:
            return FetchError(Failure.RESTRICTED, complaint)
        if _ARCGIS_NO_PAGING in complaint:
            return None
    if response.status >= 400:
        error = status_error(response.status)
        return FetchError(error.failure, f"{error}: {complaint}") if complaint else error
    if not complaint and not response.body:
        complaint = "an empty answer"
    elif not complaint and _WEB_PAGE.match(response.body):
        complaint = "an HTML page"
    elif not complaint and checkup.notes.wants_picture and re.search("^text/|/(xml|json)", response.content_type):
        complaint = f"{response.content_type}, where a picture was asked for"
    return FetchError(Failure.CLIENT_ERROR, complaint) if complaint else None


def _complaint(response: Response) -> str | None:
    try:
        read_service(response.body)
    except ExceptionReport as report:
        return str(report)
    except NotAService:
        pass
    return None
