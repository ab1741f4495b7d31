import pytest

from geosearch.ogc.reader import read_service
from tests.support.documents import wms


@pytest.mark.parametrize("really", ["gbk", "utf-8"])
def test_gbk_that_is_valid_utf_8_by_chance_is_told_from_utf_8_that_is_declared_as_gbk(really):
    document = '<?xml version="1.0" encoding="GBK"?>' + wms("水位")
    assert read_service(document.encode(really).decode("utf-8").encode()).title == "水位"
