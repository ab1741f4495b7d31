import json
from datetime import UTC, datetime

from geosearch.news import read_list

URL = "https://example.org/feed"
MAY = datetime(2024, 5, 1, 8, tzinfo=UTC)


def test_rss_in_gbk_with_bare_ampersands():
    feed = """<?xml version="1.0" encoding="gb2312"?>
    <rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>农业&nbsp;新闻</title>
    <item><title>干旱</title><link>/a?id=1&copy=2&utm_source=rss</link><description>摘要</description>
      <pubDate>Wed, 01 May 2024 16:00:00 +0800</pubDate></item>
    <item><title>蝗虫</title><guid>https://example.org/b</guid><pubDate>2024-05-01 08:00:00</pubDate>
      <content:encoded><![CDATA[<p>一 &amp; 二</p><p>三</p>]]></content:encoded></item>
    <item><title>again</title><link>/a?id=1&amp;copy=2</link></item>
    <item><title>nowhere</title><link>javascript:x()</link><guid>7</guid></item></channel></rss>"""
    found = read_list(URL, feed.encode("gbk"), "text/xml")
    assert found.title == "农业 新闻"
    assert [(item.url, item.title, item.published, item.text, item.complete) for item in found.items] == [
        ("https://example.org/a?id=1&copy=2", "干旱", MAY, "摘要", False),
        ("https://example.org/b", "蝗虫", MAY, "一 & 二\n\n三", True),
    ]


def test_atom_with_paging():
    feed = b"""<feed xmlns="http://www.w3.org/2005/Atom"><title>T</title><link rel="next" href="?page=2"/>
    <entry><title>A &lt; B</title><link href="/a"/><published>2024-05-01T08:00:00Z</published>
    <updated>2024-05-02T08:00:00Z</updated><content type="html">Rain [&#8230;]</content></entry></feed>"""
    found = read_list(URL, feed, None)
    (item,) = found.items
    assert (found.next, item.title, item.published, item.complete) == (f"{URL}?page=2", "A < B", MAY, False)
    assert item.revision.startswith("2024-05-02")


def test_a_post_without_a_title_is_named_by_its_start():
    post = f"<item><link>https://example.org/@a/1</link><description>{'Locusts seen. ' * 20}</description></item>"
    (item,) = read_list(URL, f"<rss><channel>{post}</channel></rss>".encode(), None).items
    assert item.complete
    assert item.title.startswith("Locusts seen.")
    assert len(item.title) <= 80


def test_json_feed():
    entry = {"url": "/a", "content_text": "Dry\0\ud800", "date_published": "2024-05-01T08:00:00Z"}
    found = read_list(URL, json.dumps({"items": [entry, 7], "next_url": "?p=2"}).encode(), None)
    assert [(item.title, item.published, item.complete) for item in found.items] == [("Dry", MAY, True)]
    assert found.next == f"{URL}?p=2"


def test_mastodon_statuses():
    post = {"id": "9", "url": "https://example.org/@a/9", "content": "<p>Hail</p>", "edited_at": "2024-05-02"}
    statuses = [post, {"id": "8", "content": "", "reblog": post | {"url": "https://example.org/@b/1"}}]
    found = read_list(f"{URL}?limit=2&max_id=10", json.dumps(statuses).encode(), "application/json")
    assert [(item.text, item.revision) for item in found.items] == [("Hail", "2024-05-02")] * 2
    assert found.next == f"{URL}?limit=2&max_id=8"
    assert read_list(URL, b"[]", None).next is None


def test_a_feed_cannot_read_a_file(tmp_path):
    (file := tmp_path / "local.txt").write_text("private")
    feed = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "{file.as_uri()}">]><rss><channel><title>&e;</title></channel></rss>'
    assert "private" not in read_list(URL, feed.encode(), None).title
