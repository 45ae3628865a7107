"""What an explorer holds and answers, without a browser."""

import base64
import json
import zlib
from urllib.parse import parse_qsl

from bs4 import BeautifulSoup


def held(html):
    """The data of each explorer in an HTML file, unpacked."""
    data = BeautifulSoup(html, "html.parser").select_one("#explorer-data")
    blobs = json.loads(data.string)["packed"] if data else []
    return [json.loads(zlib.decompress(base64.b64decode(blob))) for blob in blobs]


def unpacked(html):
    """All the text of an HTML file, with what it holds compressed."""
    return html + json.dumps(held(html), ensure_ascii=False)


def view_of(link):
    fields = dict(parse_qsl(link))
    explorer, search = int(fields.pop("items")), fields.pop("q", "")
    return {
        "explorer": explorer,
        "search": search,
        "filters": [[key, int(code)] for key, code in fields.items()],
    }


def ask(widget, method, argument=None):
    """The kernel's reply to the script, as it would cross the wire."""
    replies = []
    widget.send = replies.append
    widget._receive(widget, {"id": 0, "method": method, "argument": argument}, [])
    return json.loads(json.dumps(replies[0]["value"])) if replies else None


def answer(widget, link="items=0"):
    return ask(widget, "answer", view_of(link))


def selected(widget, link):
    ask(widget, "choose", view_of(link))
    return widget.selection


def links(widget):
    """The elements of the widget's report that open items."""
    return BeautifulSoup(ask(widget, "report"), "html.parser").select("[data-items]")


def link_named(widget, words):
    return next(each["data-items"] for each in links(widget) if words == each.get("title", each.text))


def text_of(html):
    return BeautifulSoup(html, "html.parser").get_text(" ")
