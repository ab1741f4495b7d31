from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from geosearch.news import Selectors, read_list

SITE = "http://nync.example.org"
URL = f"{SITE}/xwzx/"
TITLES = [f"河南省{crop}病虫害防治工作取得新进展" for crop in ("小麦", "玉米", "水稻", "花生", "大豆", "棉花", "油菜")]
MENU = "".join(f'<li><a href="/lm{n}/">政务公开栏目</a></li>' for n in range(20))
HOT = "".join(
    f'<li><a href="/rd/202401/t202401{n}_9{n}.htm">全省农业农村工作会议在郑州召开{n}</a></li>' for n in range(10, 30)
)
SIDEBARS = [
    f'<div class="sidebar"><ul>{HOT}</ul></div>',
    f"<div><div><span>热门文章</span></div><ul>{HOT}</ul></div>",
    f"<div><h3>Most read</h3><ul>{HOT.replace('</a>', '</a> 2024-01-01')}</ul></div>",
]
LAYOUTS = {
    "trs": ("<ul>{}</ul>", '<li><a href="{url}" title="{title}">{title:.8}...</a><span>2024-05-01</span></li>'),
    "table": ("<table>{}</table>", '<tr><td>·</td><td><a href="{url}">{title}</a></td><td>[2024-05-01]</td></tr>'),
    "tables": ("{}", '<table><tr><td><a href="{url}">{title}</a></td><td>2024年5月1日</td></tr></table>'),
    "breaks": ("<div>{}</div>", '<a href="{url}">{title}</a> (2024/05/01)<br>'),
    "definitions": ("<dl>{}</dl>", '<dt><a href="{url}">{title}</a></dt><dd>2024.05.01</dd>'),
    "dede": (
        '<ul class="e2">{}</ul>',
        '<li><a href="{url}" class="preview"><img src="a.jpg"></a>[<b><a href="/a/zx/">资讯</a></b>]'
        '<a href="{url}" class="title">{title}</a><span class="info"><small>日期：</small>2024-05-01 00:00:00 '
        '<small>点击：</small>12</span><p class="intro">2023年3月2日，记者获悉，各地已开始行动。</p></li>',
    ),
    "wordpress": (
        "{}",
        '<article><header class="entry-header"><h2><a href="{url}">{title}</a></h2><a href="{url}">'
        '<time datetime="2024-05-01T00:00:00Z">May 1</time></a><a href="/author/li/">Li</a></header><p>Text.</p>'
        '<a href="{url}#more">Read more</a><footer><a href="/t1">wheat</a><a href="/t2">pests</a></footer></article>',
    ),
    "cards": (
        '<div class="grid">{}</div>',
        '<div><a href="{url}"><img src="a.jpg"><h3>{title}</h3><p>摘要。</p><span>1 May 2024</span></a></div>',
    ),
    "leaf": ("<ul>{}</ul>", '<li><div><b>01</b><i>2024-05</i></div><div><a href="{url}">{title}</a></div></li>'),
    "date inside": ("<ul>{}</ul>", '<li><a href="{url}"><span>2024-05-01</span>{title}</a></li>'),
    "hanweb": (
        '<script type="text/xml"><datastore><recordset>{}</recordset></datastore></script>',
        '<record><![CDATA[<li><a href="{url}">{title}</a><span>2024-05-01</span></li>]]></record>',
    ),
}


def page(content, side="", head=""):
    return (
        f"<html><head>{head}<title>新闻中心</title></head><body><div><ul>{MENU}</ul></div>"
        f"<div><div>{content}</div>{side}</div>"
        '<div><a href="https://beian.example.org/1234">豫ICP备12345678号-1</a> © 2024</div></body></html>'
    )


def rows(layout="trs", count=5):
    frame, row = LAYOUTS[layout]
    return frame.format("".join(row.format(url=f"./{n}00{n}.htm", title=TITLES[n]) for n in range(count)))


def read(html, url=URL, **selectors):
    return read_list(url, html.encode(), "text/html; charset=utf-8", Selectors(**selectors))


@pytest.mark.parametrize("side", range(len(SIDEBARS)))
@pytest.mark.parametrize("count", [1, 2, 7])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_list_is_found_beside_a_larger_sidebar(layout, count, side):
    items = read(page(rows(layout, count), SIDEBARS[side])).items
    assert [(item.url, item.title) for item in items] == [(f"{URL}{n}00{n}.htm", TITLES[n]) for n in range(count)]
    assert {(item.published, item.revision) for item in items} == {(datetime(2024, 5, 1, tzinfo=UTC), "")}


def test_the_pager_tells_an_undated_list_from_an_unnamed_sidebar():
    content = f'<ul><li><a href="1001.htm">{TITLES[0]}</a></li></ul><div><a href="index_1.htm">下一页</a></div>'
    assert [item.title for item in read(page(content, f'<div class="r"><ul>{HOT}</ul></div>')).items] == TITLES[:1]


def test_a_list_in_pieces_keeps_its_pdfs_and_links_to_other_sites():
    urls = [f"{URL}1001.htm", f"{URL}P0202405.pdf", "https://mp.example.com/s/Ab", f"{URL}1004.htm", f"{URL}1005.htm"]
    cells = [f'<li><a href="{url}">{TITLES[n]}</a>2024-05-01</li>' for n, url in enumerate(urls)]
    content = "".join(f"<ul>{''.join(cells[n : n + 2])}</ul>" for n in (0, 2, 4))
    assert [item.url for item in read(page(content)).items] == urls


def test_articles_in_the_own_folder_beat_a_longer_dated_sidebar():
    side = f"<div class='r'><ul>{HOT.replace('</a>', '</a> 2024-01-01')}</ul></div>"
    assert [item.title for item in read(page(rows(count=2), side)).items] == TITLES[:2]


def test_categories_and_dates_in_titles_mislead_nothing():
    row = '<div><i><a href="/c/{0}/">通知</a></i><a href="{0}.htm"><b>2023年3月2日会议通知</b></a>2024-05-01</div>'
    items = read(page("".join(map(row.format, range(3))))).items
    assert [(item.url, item.published.year) for item in items] == [(f"{URL}{n}.htm", 2024) for n in range(3)]


def test_an_empty_list_has_no_items():
    assert read(page("暂无内容", SIDEBARS[0])).items == []


@pytest.mark.parametrize(
    ("codec", "header", "meta"),
    [
        *(("gbk", "gb2312", ""), ("gbk", "", "gb2312"), ("gbk", "", "")),
        *(("big5", "big5", ""), ("big5", "", "big5"), ("big5", "", ""), ("utf-8", "", "")),
    ],
)
def test_encodings(codec, header, meta):
    title = "農業部發布水稻病蟲害防治最新消息" if codec == "big5" else "朱镕基考察河南小麦病虫害防治工作"
    html = f"<meta charset={meta}>" * bool(meta) + "".join(f'<li><a href="{n}001.htm">{title}</a>' for n in range(3))
    found = read_list(URL, html.encode(codec), f"text/html; charset={header}" if header else None)
    assert [item.title for item in found.items] == [title] * 3


@pytest.mark.parametrize(
    ("here", "pager", "expected"),
    [
        *(
            ("", f'<a href="p2.htm">{word}</a>', "p2.htm")
            for word in ("下一页", "[下页]", "后页>", "Next »", "« Older posts")
        ),
        ("", '<a href="?page=2">»</a>', "?page=2"),
        ("", '<a rel="next" href="?page=2&PHPSESSID=a"><i></i></a>', "?page=2"),
        ("", '<li class="next"><a href="more/"><i></i></a></li>', "more/"),
        ("", '<b>1</b> <a href="list_3_2.html">2</a> <a href="list_3_9.html">»</a>', "list_3_2.html"),
        ("index_1.htm", '<a href="index.htm">1</a> [2] <a href="index_2.htm">[3]</a>', "index_2.htm"),
        ("?page=2", "".join(f'<a href="?page={n}">{n}</a>' for n in (1, 2, 3, 4)), "?page=3"),
        ("", '<a href="#" onclick="location.href=\'p2.htm\'">下一页</a>', "p2.htm"),
        ("", '<select><option selected>1<option value="p2.htm">2</select>', "p2.htm"),
        ("", '<script>createPageHTML(3, 0, "index", "htm");</script>', "index_1.htm"),
        ("index_2.htm", '<script>createPageHTML(3, 2, "index", "htm");</script>', None),
        ("", "<script>createPageHTML('page_div',2, 1,'list','shtml',40);</script>", "list_2.shtml"),
        ("index_1.html", "<script>var currentPage = 1;var countPage = 5;</script>", "index_2.html"),
        ("?page=3", '<a href="?page=2">2</a><b>3</b><a href="?page=3">下一页</a>', None),
        ("?page=3", '<a href="?page=2">上一页</a><a href="?page=1">下一页</a>', None),
        ("?page=3", '<li class="disabled"><a href="?page=4">Next</a></li>', None),
        ("?page=3", '<a href="javascript:;">下一页</a><a href="#">Next</a>', None),
        ("", '<table id="wp-calendar"><tr><td>1</td><td><a href="2024/05/02/">2</a></td></tr></table>', None),
    ],
)
def test_next_page(here, pager, expected):
    found = read(page(f"{rows()}<div>{pager}</div>"), URL + here)
    assert (found.next, len(found.items)) == (expected and URL + expected, 5)


def discuz(replies=3, views=50, ago=3, last="2024-5-2 10:00"):
    return "".join(
        f'<tbody id="normalthread_{n}"><tr><th><em>[<a href="forum.php?mod=forumdisplay&fid=2&typeid=1">求助</a>]</em>'
        f'<a class="s xst" href="forum.php?mod=viewthread&tid={n}&extra=page%3D1">{title}</a><span class="tps">...'
        f'<a href="forum.php?mod=viewthread&tid={n}&page=2">2</a></span></th><td class="by"><cite>'
        f'<a href="home.php?mod=space&uid=1">老农民</a></cite><em>2024-5-1</em></td><td class="num">'
        f'<a href="forum.php?mod=viewthread&tid={n}">{replies}</a><em>{views}</em></td><td class="by"><em>'
        f'<a href="forum.php?mod=redirect&tid={n}"><span title="{last}">{ago} 小时前</span></a></em></td></tr></tbody>'
        for n, title in enumerate(["求助", *TITLES[:2]])
    ).join(["<table>", "</table>"])


def phpbb(replies=3, views=50, ago=3, last=""):
    return "".join(
        f'<li class="row bg{n}"><dl><dt><div><a class="topictitle" href="./viewtopic.php?t={n}&sid={"a" * 32}">'
        f'{title}</a><br>by <a href="./memberlist.php?u=2">ann</a> » Wed May 01, 2024 9:00 am</div></dt>'
        f'<dd class="posts">{replies} <dfn>Replies</dfn></dd><dd class="views">{views} <dfn>Views</dfn></dd>'
        f'<dd class="lastpost">'
        f'<a href="./viewtopic.php?p=9{replies}#p9{replies}"><i></i></a>{ago} minutes ago</dd></dl></li>'
        for n, title in enumerate(["Help", "Locusts near the river", "Drought"])
    ).join(["<ul>", "</ul>"])


@pytest.mark.parametrize(("board", "thread"), [(discuz, "forum.php?mod=viewthread&tid="), (phpbb, "viewtopic.php?t=")])
def test_a_thread_is_revised_by_replies_only(board, thread):
    found = read(page(board(), SIDEBARS[0]))
    assert [item.url for item in found.items] == [f"{URL}{thread}{n}" for n in range(3)]
    assert (found.next, found.items[0].published.day) == (None, 1)
    assert read(page(board(views=99, ago=5))).items == found.items
    assert read(page(board(replies=4, last="2024-5-2 11:00"))).items[0].revision != found.items[0].revision


@pytest.mark.parametrize(
    "articles", ["//*[@id='x']//a", "//*[@id='x']//a/@href", "//*[@id='x']//li", "//*[@id='x']/ul"]
)
def test_selectors(articles):
    html = page(rows("table"), f'<div id="x">{rows(count=2)}</div><a id="n" href="b">on</a>')
    found = read(html, articles=articles, next="string(//a[@id='n']/@href)")
    assert [(item.title, item.published.day) for item in found.items] == [(title, 1) for title in TITLES[:2]]
    assert found.next == f"{URL}b"


@pytest.mark.parametrize("expression", ["//a[", "", "nothing(1)", "count(//a)", "//x:a"])
def test_a_bad_selector_is_refused(expression):
    with pytest.raises(ValidationError, match="XPath"):
        Selectors(articles=expression)


def test_an_announced_feed():
    assert read(page("", head='<link rel="alternate" type="application/rss+xml" href="/feed">')).feed == f"{SITE}/feed"
