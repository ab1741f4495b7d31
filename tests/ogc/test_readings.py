from geosearch.ogc.readings import read_document
from tests.support.documents import wms


def test_no_text_of_a_service_or_its_layers_keeps_a_key():
    url = "http://a.example/wms?token=s3cret"
    keywords = f"<KeywordList><Keyword>{url}</Keyword></KeywordList>"
    provider = f"<ContactPersonPrimary><ContactOrganization>{url}</ContactOrganization></ContactPersonPrimary>"
    document = wms(url, advertised=url).replace("</Name>", f"</Name>{keywords}")
    document = document.replace(
        "</Service>", f"{keywords}<ContactInformation>{provider}</ContactInformation></Service>"
    )
    service = read_document(url, document.encode()).service
    assert "s3cret" not in repr(service)
    assert service.keywords == service.layers[0].keywords == (service.provider,) == ("http://a.example/wms",)
