import pytest

from geosearch.text.tokens import index_tokens, tokens


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("gewasser", "Gewässer"),
        ("strasse", "Straße"),
        ("lodz", "Łódź"),
        ("wms 2020", "ＷＭＳ２０２０"),
        ("land use", "ws:landUse_2020"),
        ("landuse", "ws:landUse_2020"),
        ("states", "topp.states"),
        ("土壤湿度", "河南省土壤湿度监测"),
        ("稻", "水稻田"),
        ("मिट्टी", "मिट्टी का नक्शा"),
    ],
)
def test_a_query_finds(query, text):
    assert tokens(query)
    assert set(tokens(query)) <= index_tokens(text)


def test_parts_of_words_are_not_words():
    assert "rice" not in index_tokens("price")
    assert tokens("मिट्टी") == ["मिट्टी"]
