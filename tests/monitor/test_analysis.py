"""Topics, trends and warnings, on the synthetic stream and on news in natural wording."""

from random import Random

import pytest

from benchmarks import stream
from benchmarks.stream import CROPS, HAZARDS, Article, add_sources, by_day, collect, generate, score, write
from geosearch.store.blocks import block
from tests.support.databases import rows, run, sql

LOCUSTS = HAZARDS["locust"]


@pytest.fixture
def news(database):
    """Feeds days of articles. Each is a day, a source and a region, and is about locusts."""
    database.call(add_sources)
    chance, published = Random(1), []

    def feed(*told, collected_on=None, subject=LOCUSTS):
        for day, source, region in told:
            own_words = Random(f"{region}{subject}").sample(stream.lexicon(0)[0], 12)
            published.append(Article(day, source, *write(chance, 0, region, subject, CROPS[0], own_words), None))
        numbered = list(enumerate(published))[-len(told) :]
        collect(database, numbered, collected_on or max(day for day, *_ in told))
        return [article for _, article in numbered]

    return feed


def warnings():
    return [alert for alert in rows("alerts") if alert["kind"] == "warning"]


def test_topics_match_the_events_and_surges_are_flagged(database):
    database.call(add_sources)
    articles, events = generate(seed=1, days=110, noise_a_day=4, events=10)
    archive = [pair for pair in enumerate(articles) if pair[1].day < 58]
    collect(database, archive, 57)
    for day, numbered in by_day(articles):
        if day >= 58:
            collect(database, numbered, day)
    result = database.call(score, articles, events)
    assert result["rand_index"] >= 0.8
    assert result["flagged_in_two_days"] >= 9
    assert result["warnings"] <= len(events) + 1
    assert result["folded"] == pytest.approx(result["reprints"], rel=0.05)


def test_a_surge_is_one_alert_with_its_level_and_evidence(news, api):
    rows("watch", "add", "henan", "--concept", "pests", "--place", "Henan")
    rows("watch", "add", "kansas", "--warnings", "--place", "Kansas")
    for day in (100, 101, 102):
        news(*((day, source, "河南") for source in range(6)))
    [alert] = warnings()
    assert (alert["watch"], alert["term"]) == ("henan", "locust")
    assert "6 articles from 6 sources" in alert["snippet"]
    [warning] = api.get("/trends?place=Henan").json()["warnings"]
    assert (warning["place"], warning["level"], warning["articles"], len(warning["evidence"])) == (
        "CN-HA",
        "severe",
        18,
        18,
    )


def test_one_source_alone_raises_no_warning_and_nor_do_its_reprints(news, database):
    told = news(*[(100, 0, "河南")] * 8)
    collect(database, [(1000 + n, each._replace(source=n % 7 + 1)) for n, each in enumerate(told * 2)], 100)
    assert not warnings()


def test_what_is_usual_for_a_region_raises_no_warning_there(news):
    news(*((day, day % 8, "河南") for day in range(10, 100) for _ in range(2)), collected_on=200)
    news(*((100, source, region) for source in range(6) for region in ("河南", "云南")))
    assert [alert["places"][0][:6] for alert in warnings()] == ["Yunnan"]
    assert warnings()[0]["watch"] is None


def test_an_archive_or_a_new_source_raises_none(news, database):
    news(*((50, source, "河南") for source in range(8)), collected_on=100)
    database.call(add_sources, 4, settled_on=101)
    news(*((day, source, "云南") for day in (98, 99, 100) for source in range(8, 12)))
    news(*((102, source, "云南") for source in range(8, 12) for _ in range(3)))
    assert not warnings()


def test_a_topic_keeps_its_id_and_is_found_by_keyword_and_place(news, api):
    news((100, 0, "河南"), (100, 1, "河南"), (100, 2, "云南"), (100, 3, "云南"))
    [first] = api.get("/topics?place=河南").json()["items"]
    told = news((101, 2, "河南"), (103, 2, "河南"))
    news((120, 2, "河南"))
    [grown] = api.get("/topics?place=Henan&q=locusts&category=pests").json()["items"]
    assert (grown["id"], grown["articles"], len(grown["sources"])) == (first["id"], 4, 3)
    assert (grown["first_on"], grown["last_on"]) == ("2021-04-14", "2021-04-17")
    assert "蝗虫" in grown["label"]
    assert {each.title for each in told} < {
        each["title"] for each in api.get(f"/topics/{grown['id']}").json()["members"]
    }
    assert grown["id"] in [topic["id"] for topic in rows("topics", grown["keywords"][0], "--bbox", "110,31,117,36")]
    assert not rows("topics", "tractor")


def test_bulletins_from_one_form_are_no_reprints(database):
    database.call(add_sources)
    form = "本周市场供应总体充足，交易平稳，商户反映客流与上周基本持平，"
    form += "预计后期仍以稳为主，建议农户合理安排销售节奏。{}玉米价格为每吨{}元。"
    texts = [form.format(*each) for each in (("河南", 2410), ("河南", 2385), ("山东", 2410), ("河南", 2410))]
    collect(database, [(n, Article(n, n, "周报", text, None)) for n, text in enumerate(texts)], 4)
    assert [bool(row[0]) for row in sql(database, "SELECT reprint_of FROM analyses ORDER BY day")] == [False] * 3 + [
        True
    ]


def test_trends_go_by_publication_date(news, api):
    news((0, 0, "河南"), (1, 1, "郑州"), (8, 0, "云南"), collected_on=300)
    news((8, 1, "河南"), subject=HAZARDS["hail"], collected_on=300)

    def counts(query):
        found = api.get(f"/trends?interval=week&start=2021-01-05&{query}").json()
        assert found["periods"] == ["2021-01-04", "2021-01-11"]
        return {series["key"]: series["counts"] for series in found["series"]}

    assert counts("concept=蝗虫") == {"locust": [1, 1]}
    assert counts("concept=weather&place=Henan")["hail"] == [0, 1]
    assert counts("by=region&concept=locust").items() >= {"CN": [1, 1], "CN-HA": [1, 0]}.items()
    assert sum(map(sum, counts("by=topic").values())) == 3
    assert "locust" in run("trends").stdout
    assert api.get("/trends?start=1900-01-01").json()["parameter"] == "interval"


DROUGHT = "入夏以来，河南持续高温少雨，驻马店、周口等地土壤缺墒严重，323万亩耕地因旱无法播种。"


def publish(database, *told, day=100, first=0):
    """Each is a title and a text, and has a source of its own."""
    collect(database, [(n, Article(day, n % 8, *each, None)) for n, each in enumerate(told, first)], day)


def topic_titles(api):
    listed = api.get("/topics?min_articles=1").json()["items"]
    return sorted(sorted(each["title"] for each in api.get(f"/topics/{t['id']}").json()["members"]) for t in listed)


def test_different_wordings_of_one_event_are_one_topic(news, database, api):
    events = [
        {
            "河南多地遭遇严重干旱": DROUGHT,
            "井里抽不出水": "周口的老张蹲在地头发愁。旱情持续，大家只能昼夜轮流浇地。",
            "Henan wilts": "Drought has held up planting in Henan.",
        },
        {"山东旱情加重": "受持续少雨影响，山东干旱加重，多座小型水库干涸。"},
        {"河南突降冰雹": "洛阳的冰雹持续约20分钟，保险公司已进场查勘。"},
        {
            "Swarms arrive": "Locusts are stripping pasture in Mandera, Kenya.",
            "Herders count losses": "The sky darkened over Isiolo, Kenya, and locusts ate the grass.",
        },
        {"Maize market": "Prices of maize in Iowa were steady at 210 a tonne this week."},
        {"Soybean market": "Prices of soybeans in Iowa were steady at 480 a tonne this week."},
    ]
    publish(database, *(told for event in events for told in event.items()))
    assert topic_titles(api) == sorted(map(sorted, events))


def test_a_label_is_a_headline_and_keywords_are_whole(news, database, api):
    posts = ["听说四川又有非洲猪瘟了", "四川非洲猪瘟，猪肉还能吃吗 https://t.example/abc"]
    publish(database, *zip(posts, posts, strict=True), ("四川一养殖场发生非洲猪瘟", "当地已采取封锁措施。"))
    [topic] = api.get("/topics?q=非洲猪瘟").json()["items"]
    assert topic["label"] == "四川一养殖场发生非洲猪瘟"
    assert "非洲猪瘟" in topic["keywords"]
    assert not {"非洲", "https"} & set(topic["keywords"])


def test_a_reprint_with_other_credits_is_folded_and_may_be_the_earlier(news, database, api):
    publish(database, ("河南大旱", f"{DROUGHT}（记者 王明 通讯员 赵丽 摄影 孙强）"), day=102)
    publish(database, ("播不下种", f"2021-04-14 09:21 {DROUGHT}（责任编辑：李华 审核：张伟）"), first=1)
    [topic] = api.get("/topics?min_articles=1").json()["items"]
    assert (topic["articles"], topic["reprints"], topic["first_on"]) == (1, 1, "2021-04-14")


def test_another_hazard_in_the_same_form_and_wordless_articles_are_no_reprints(news, database):
    form = "Officials in Kansas said on Monday that teams had been sent to the worst hit counties to deal with the {}."
    publish(database, ("News", form.format("flood")), ("News", form.format("locusts")), ("", ""), ("!", ""))
    assert sql(database, "SELECT count(reprint_of) FROM analyses") == [(0,)]


def test_a_warning_names_the_hazard_and_not_what_it_threatens(news, database):
    text = "The harvest in Kansas may be {} percent smaller. {}"
    publish(database, *((f"Day {n}", text.format(n, "Frost is to blame." * (n > 0))) for n in range(7)))
    assert [alert["term"] for alert in warnings()] == ["frost"]


def test_a_warning_names_the_province_that_carries_its_countrys_surge(news, api):
    news(*((100, source, "河南") for source in range(3)), (100, 3, "云南"))
    [warning] = api.get("/trends").json()["warnings"]
    assert (warning["place"], warning["articles"]) == ("CN-HA", 3)


def test_a_blocked_host_leaves_labels_counts_and_evidence(news, database, api):
    news(*((100, source, "河南") for source in range(6)))
    [before] = api.get("/topics").json()["items"]
    [(site,)] = sql(database, "SELECT site FROM articles WHERE title = :title", title=before["label"])
    database.call(block, site)
    [after] = api.get("/topics").json()["items"]
    trends = api.get("/trends?by=topic").json()
    assert (after["articles"], trends["series"][0]["total"], len(trends["warnings"][0]["evidence"])) == (5, 5, 5)
    assert trends["series"][0]["label"] == after["label"] != before["label"]

    database.call(block, "example.org")
    news(*((100, source, "云南") for source in range(6)))
    assert api.get("/trends").json()["warnings"] == []
    assert sql(database, "SELECT place FROM warnings") == [("CN-HA",)]


def test_trends_follow_a_topic_into_the_one_that_took_it(news, database, api):
    news((100, 0, "河南"))
    sql(database, "UPDATE topics SET former_ids = '{99}'")
    assert api.get("/trends?topic=99&by=topic").json()["series"][0]["total"] == 1
