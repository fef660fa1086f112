"""There is no login, so all that keeps a web page from reading the cluster through us is checked here."""

from aiohttp import web
from aiohttp.typedefs import Handler

_OWN_NAMES = ("127.0.0.1", "localhost", "[::1]")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@web.middleware
async def only_own_pages(request: web.Request, handler: Handler) -> web.StreamResponse:
    """The Host stops a name that was made to point at loopback, and the Origin another site's script.

    Any port will do in the Host, since an SSH tunnel may give us another.
    """
    host = request.headers.get("Host", "").lower()
    name, _, port = host.rpartition(":")
    if (name if port.isdecimal() else host) not in _OWN_NAMES:
        raise web.HTTPMisdirectedRequest(text="This server answers only as 127.0.0.1 or localhost.")
    if request.headers.get("Origin", own := f"http://{host}") != own:
        raise web.HTTPForbidden(text="This server does not answer other sites.")
    return await handler(request)


def require_own_link(request: web.Request) -> None:
    """For a GET that starts something. A link or an image on another site sends no Origin."""
    if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        raise web.HTTPForbidden(text="Open this from the console.")


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
