"""A paginated news site, and receivers of alerts, on loopback."""

import json
import socket
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.support.databases import LOOPBACK, rows
from tests.support.web import Reply

FILLER = "记者从有关部门获悉，各地正在认真开展相关工作，确保各项措施落实到位，并将及时向社会公布最新进展情况。"


class Paper:
    """Lists its articles latest first, three to a page, in GBK."""

    def __init__(self, site):
        self.site, self.url, self._listed = site, site.url("/news/index.html"), []

    def publish(self, title, *pages, day="2030-05-01"):
        stem = f"/news/{day[:4]}/{len(self._listed) + 1001}"
        for number, text in enumerate(pages or [""], 1):
            pager = f'<div class="page"><a href="{stem}_{number + 1}.html">下一页</a></div>' * (number < len(pages))
            body = f"<h1>{title}</h1><div>发布时间：{day}</div>"
            body += f"<div class='content'><p>{text}</p><p>{FILLER}</p></div>{pager}"
            self._serve(f"{stem}{f'_{number}' * (number > 1)}.html", title, body)
        self._listed.insert(0, f'<li><a href="{stem}.html">{title}</a><span>{day}</span></li>')
        for start in range(0, len(self._listed), 3):
            number = start // 3
            pager = f'<a href="index_{number + 1}.html">下一页</a>' * (start + 3 < len(self._listed))
            body = f'<a href="/">首页</a><ul>{"".join(self._listed[start : start + 3])}</ul><div>{pager}</div>'
            self._serve(f"/news/index{f'_{number}' * bool(number)}.html", "农业新闻", body)
        return self.site.url(f"{stem}.html")

    def _serve(self, path, title, body):
        html = f'<html><head><meta charset="gb2312"><title>{title}</title></head><body>{body}</body></html>'
        self.site.route(path, Reply(html.encode("gbk"), content_type="text/html"))


@pytest.fixture
def paper(web, database):
    paper = Paper(web())
    rows("source", "add", paper.url, *LOOPBACK)
    return paper


class Webhook:
    def __init__(self, site):
        self.messages, self.is_up = [], True
        self.address = site.route("/hook/hush", self._take)

    def _take(self, request):
        if self.is_up:
            self.messages.append(json.loads(request.body))
        return Reply(status=200 if self.is_up else 503)

    @property
    def text(self):
        return "\n".join(message["message"] for message in self.messages)


@pytest.fixture
def webhook(web):
    return Webhook(web("127.0.0.99"))


class Mailbox:
    def __init__(self, port):
        self.address, self.text = f"mailto://127.0.0.1:{port}?from=robot@example.org&to=analyst@example.org", ""

    async def handle_DATA(self, server, session, envelope):
        self.text += message_from_bytes(envelope.content, policy=policy.default).get_body(["plain"]).get_content()
        return "250 OK"


@pytest.fixture
def mailbox():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    mailbox = Mailbox(port)
    server = Controller(mailbox, hostname="127.0.0.1", port=port, server_hostname="localhost")
    server.start()
    yield mailbox
    server.stop()
