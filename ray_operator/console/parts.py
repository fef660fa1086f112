"""The pieces that pages are made of."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TypeVar
from urllib.parse import quote, urlencode

from ray_operator.console.markup import Content, Node, h
from ray_operator.kinds.application.description import VIEW
from ray_operator.model.description import Cell, Summary, Tone, View, plural

Item = TypeVar("Item")

APPLICATIONS = VIEW
_PAGE_SIZE = 50
_LONGEST_MESSAGE = 300


def address(*segments: str, query: Mapping[str, str] | None = None) -> str:
    return "/" + "/".join(quote(each, safe="") for each in segments) + _asking(query or {})


def _asking(query: Mapping[str, str]) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return given and f"?{given}"


def whole_number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def paged(items: Sequence[Item], path: str, query: Mapping[str, str]) -> tuple[Sequence[Item], Node | None]:
    """The page that the query asks for, and the links to its neighbours."""
    last = max(1, math.ceil(len(items) / _PAGE_SIZE))
    page = min(whole_number(query.get("page", "")) or 1, last)
    links = [
        h("a", text, href=path + _asking({**query, "page": str(other)}), data_key=text, data_reveal="table")
        for text, other in (("Previous", page - 1), ("Next", page + 1))
        if 1 <= other <= last
    ]
    pager = h("nav.pager", h("span.quiet", f"Page {page:,} of {last:,}"), links, aria_label="Pages")
    return items[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE], pager if links else None


def kind_title(view: View) -> str:
    return plural(view.noun[0].upper() + view.noun[1:])


def segment(view: View) -> str:
    """The first part of the paths of a kind's pages."""
    return plural(view.noun.split()[-1].lower())


def list_address(view: View, namespace: str = "") -> str:
    return address("" if view is APPLICATIONS else segment(view), query={"namespace": namespace})


def link_to(view: View, namespace: str, name: str, text: str = "") -> Node:
    return h("a", text or name, href=address(segment(view), namespace, name))


def summary_row(view: View, summary: Summary, *more: Content) -> Node:
    """`more` are cells to follow the kind's own."""
    metadata, problem = summary.metadata, summary.problem
    message = (problem.message if problem else summary.message)[:_LONGEST_MESSAGE]
    return row(
        metadata.uid,
        h("td.name", link_to(view, metadata.namespace, metadata.name)),
        h("td.name.quiet", metadata.namespace),
        state_badge(view, summary.state),
        *map(_cell, summary.cells),
        *more,
        h("td.quiet", when(summary.created_at)),
        h("td.message", [h("b", problem.reason), " "] if problem else None, message, title=message),
    )


def _cell(cell: Cell) -> Content:
    if isinstance(cell, datetime):
        return when(cell)
    return number(cell) if isinstance(cell, int) else h("td.name", cell or h("span.quiet", "none"))


def outside_link(text: str, url: str) -> Node:
    """An address from status is anybody's text, so it is followed only as HTTP."""
    href = url if url.startswith(("http://", "https://")) else f"http://{url}"
    return h("a.button", text, href=href, target="_blank", rel="noopener noreferrer", title=href)


def badge(text: str, tone: str) -> Node:
    return h(f"span.badge.{tone}", text)


def state_badge(view: View, state: str) -> Node:
    return badge(state, view.states.get(state, Tone.WAITING))


def when(time: datetime | float | None) -> Node | str:
    """The browser words it, as in "5m ago", and keeps that current."""
    if time is None:
        return ""
    moment = time if isinstance(time, datetime) else datetime.fromtimestamp(time, UTC)
    return h("time", datetime=moment.isoformat(timespec="seconds"))


def duration(seconds: float) -> str:
    minutes, seconds = divmod(max(0, round(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    units = [(days, "d"), (hours, "h"), (minutes, "m"), (seconds, "s")]
    first = next((index for index, (count, _) in enumerate(units) if count), 3)
    return " ".join(f"{count}{unit}" for count, unit in units[first : first + 2] if count) or "0s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def section(title: str, *content: Content, aside: Content = None) -> Node:
    return h("section", h("header", h("h2", title), aside), content, aria_label=title, data_key=title)


def table(columns: Sequence[Node | str], rows: Iterable[Node]) -> Node:
    """A column's name that ends in # holds numbers."""
    heads = (
        h("th.number" if each.endswith("#") else "th", each.removesuffix("#"), scope="col")
        if isinstance(each, str)
        else each
        for each in columns
    )
    return h("div.scroll", h("table", h("thead", h("tr", heads)), h("tbody", rows)))


def row(key: str, *cells: Content) -> Node:
    wrapped = (each if isinstance(each, Node) and each.tag == "td" else h("td", each) for each in cells)
    return h("tr", wrapped, data_key=key)


def number(value: Content) -> Node:
    return h("td.number", value)


def facts(*pairs: tuple[str, Content]) -> Node:
    """Leaves out a pair that has nothing to say."""
    details = ((title, h("dd", content)) for title, content in pairs)
    return h(
        "dl", (h("div", h("dt", title), each, data_key=title) for title, each in details if each.children)
    )


def lines(texts: Iterable[Content]) -> list[Node]:
    return [h("p", each) for each in texts]


def empty(*content: Content) -> Node:
    return h("p.empty", content)


def refusal(title: str, *content: Content) -> Node:
    """In place of a page that cannot be shown."""
    return h("div.refusal", h("h1", title), lines(content))


def copyable(label: str, command: str) -> Node:
    button = h("button", "Copy", type="button", data_copy=command, aria_label=f"Copy the command: {label}")
    return h("div.command", h("span", label), h("code", command), button, data_key=label)
