import random

import pytest

from geosearch.news import Selectors, read_article, read_list

FOLDER = "http://nync.example.org/xwzx/"
TITLE = "豫南发现蝗虫"
SHORT = ["信阳发现非*洲\u200b猪瘟。"]
LONG = [f"第{n}段：2023年3月2日以来，全省各地加强监测预警，组织专业化统防统治，确保粮食生产安全。" for n in range(12)]
TOP = '<div>今天是2026年1月9日 <a href="/">首页</a> <a href="/a/">政务公开</a></div>'
HOT = "".join(f'<li><a href="/{n}000.htm">全省农业农村工作会议在郑州召开</a> 2022-01-01</li>' for n in range(20))
END = f"<div><h3>热门文章</h3><ul>{HOT}</ul></div><div>版权所有 © 2025 河南省农业农村厅，地址：郑州市金水区。</div>"
LAYOUTS = {
    "trs": '<h2>{title}</h2><div>发布时间：2024-05-01 23:30 来源：本站</div><div class="TRS_Editor">{text}</div>',
    "plain": '<div class="bt">{title}</div><div><span>2024年5月1日</span> <span>农业厅</span></div><div>{text}</div>',
    "table": "<table><tr><td><b>{title}</b></td></tr><tr><td>日期：2024-05-01</td></tr><tr><td>{text}</td></tr>"
    "<tr><td>【打印本页】【关闭窗口】</td></tr></table>",
    "flat": "<div><h1>{title}</h1><p>时间：2024-05-01 来源：本站</p>{text}"
    "<p>下一篇：<a href='9.htm'>别的文章</a></p></div>",
    "wordpress": '<article><header><h1>{title}</h1><time datetime="2024-05-01T10:00:00+00:00">May 1</time></header>'
    '<div class="entry-content">{text}<div class="page-links">Pages: 1</div></div></article>'
    '<div id="comments"><p>Nice, thanks.</p></div>',
    "dede": '<div class="title"><h2>{title}</h2></div><div class="info"><small>时间:</small>2024-05-01 10:00</div>'
    '<div class="content"><table><tr><td>{text}</td></tr></table></div>'
    '<div class="dede_pages"><ul><li><a>共2页: </a></li><li><a href="#">上一页</a></li></ul></div>',
}


def read(body, name="1234.htm", title=f"{TITLE}_农业要闻_河南省农业农村厅", **selectors):
    html = f"<html><head><title>{title}</title></head><body>{TOP}{body}{END}</body></html>"
    return read_article(FOLDER + name, html.encode("gb18030"), "text/html; charset=gbk", Selectors(**selectors))


@pytest.mark.parametrize("title", [f"{TITLE}_农业要闻_河南省农业农村厅", "河南省农业农村厅"])
@pytest.mark.parametrize("lines", [SHORT, LONG], ids=["short", "long"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, lines, title):
    found = read(LAYOUTS[layout].format(title=TITLE, text="".join(f"<p>{line}</p>" for line in lines)), title=title)
    assert (found.title, f"{found.published:%F}", found.next) == (TITLE, "2024-05-01", None)
    assert found.text.split("\n\n") == lines


@pytest.mark.parametrize("lines", [SHORT, LONG], ids=["short", "long"])
def test_table_rows_are_paragraphs(lines):
    table = "<table><tr><th>地区</th><th>产量</th></tr><tr><td><p>河南</p></td><td>3812</td></tr></table>"
    found = read(f"<h1>{TITLE}</h1><div>{'<br>'.join(lines)}{table}</div>")
    assert found.text.split("\n\n") == [*lines, "地区 | 产量", "河南 | 3812"]
    assert found.published is None


@pytest.mark.parametrize(
    "post",
    [
        '<table><tr><td>注册时间 2010-1-1</td><td><em>发表于 <span title="2024-5-1 10:00">3 天前</span></em>'
        '<table><tr><td class="t_f">{}<font class="jammer">x7</font></td></tr></table></td></tr></table>',
        '<div class="post"><dl><dd>Joined: Mon Jan 04, 2010</dd></dl><div class="postbody"><p class="author">by ann » '
        'Wed May 01, 2024 9:00 am</p><div class="content">{}</div><div class="signature">Bye.</div></div></div>',
    ],
)
def test_all_posts_of_a_thread(post):
    posts = ["麦子黄了，怎么办？", "顶", "是锈病。"]
    found = read(f"<h1>{TITLE}</h1>" + "".join(map(post.format, posts)))
    assert (found.text.split("\n\n"), f"{found.published:%F}") == (posts, "2024-05-01")


@pytest.mark.parametrize(
    ("here", "pager", "expected"),
    [
        ("1234.htm", '<a href="1234_2.htm">下一页</a>', "1234_2.htm"),
        ("1234_2.htm", '<a href="1234.htm">1</a> <b>2</b> <a href="1234_3.htm">3</a>', "1234_3.htm"),
        ("t20240501_1.htm", '<script>createPageHTML(2,0,"t20240501_1","htm")</script>', "t20240501_1_1.htm"),
        ("dry-year/", '<a rel="next" href="2/">Next</a>', "dry-year/2/"),
        ("thread-77-1-1.html", '<a href="thread-77-2-1.html">下一页</a>', "thread-77-2-1.html"),
        ("viewtopic.php?t=5", '<a rel="next" href="?t=5&start=10">Next</a>', "viewtopic.php?t=5&start=10"),
        ("1234.htm", '<a href="1235.htm">下一篇</a>', None),
        ("1234.htm", '<a href="1235.htm">下一页</a>', None),
        ("7.htm", '<a rel="next" href="8.htm">Next</a>', None),
        ("?p=7", '<a rel="next" href="?p=8">Next</a>', None),
        ("dry-year/", '<a rel="next" href="../wet-year/">Next</a>', None),
    ],
)
def test_next_page(here, pager, expected):
    found = read(f"<h1>{TITLE}</h1><div><p>{LONG[0]}</p><p>{pager}</p></div>", here)
    assert (found.next, found.text) == (expected and FOLDER + expected, LONG[0])


def test_selectors():
    body = f'<h1>{TITLE}</h1><p>{LONG[0]}</p><i id="x" data-day="1 May 2024">Hail</i><u>It <b>fell</b>.</u>'
    found = read(body, title="x", date="//i/@data-day", text="//u")
    assert (found.text, f"{found.published:%F}") == ("It fell.", "2024-05-01")


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"%PDF-1.7",
        random.Random(1).randbytes(20_000),
        b"<div>" * 5000 + b"deep",
        b"<a href=1234.htm>x<b>" * 1000,
        b"<table><tr><td>a<td>" * 500,
        b"[" * 5000,
        b"<rss ",
        b"<rss><item><title>&#xD800;&#0;&#99999999999;</title><link>/a</link>",
        b"<title>&#0;&#1;&#xD800;</title><p>a\0b&#1",
    ],
    ids=lambda data: repr(data[:12]),
)
def test_any_input_gives_a_record(data):
    for reader in (read_list, read_article):
        assert "\\u0000" not in reader(FOLDER, data, None).model_dump_json()
