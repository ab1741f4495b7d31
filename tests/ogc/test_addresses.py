import pytest

from geosearch.ogc.addresses import capabilities_request, identity, service_address
from geosearch.ogc.records import ServiceType

WMS, WFS = ServiceType.WMS, ServiceType.WFS


@pytest.mark.parametrize(
    ("link", "address"),
    [
        ("/wms?SERVICE=WMS&Request=GetMap&layers=a&BBOX=1,2,3,4&tiled=true", "/wms"),
        ("/mapserv?map=/a%20b.map&service=wfs&typeName=a", "/mapserv?map=/a%20b.map"),
        ("/caps.php?layer_id=7&PHPSESSID=x&", "/caps.php?layer_id=7"),
        ("/ows;jsessionid=1F?project=a&amp;request=GetCapabilities", "/ows?project=a"),
        ("/mapserv?map=a.map?SERVICE=WMS&REQUEST=GetCapabilities", "/mapserv?map=a.map"),
        ("/gateway?service=roads", "/gateway?service=roads"),
        ("/wms?", "/wms"),
    ],
)
def test_an_address_keeps_only_what_tells_services_apart(link, address):
    assert service_address(f"http://a.example{link}") == f"http://a.example{address}"


def test_a_request_has_one_question_mark():
    request = capabilities_request(WFS, "http://a.example/mapserv?map=a.map&service=WMS")
    assert request == "http://a.example/mapserv?map=a.map&SERVICE=WFS&REQUEST=GetCapabilities"


def test_spellings_of_an_address_are_one_service():
    spellings = ["http://a.example/ows?map=/a.map&p=1", "https://u:p@a.example/ows/?P=1&MAP=%2Fa.map&key=k&version=1"]
    assert len({identity(WMS, url) for url in spellings}) == 1


def test_type_path_and_map_tell_services_apart():
    urls = ["http://a.example/ows", "http://a.example/OWS", "http://a.example/ows?map=a", "http://a.example/ows?map=b"]
    assert len({identity(type, url) for type in (WMS, WFS) for url in urls}) == 8
