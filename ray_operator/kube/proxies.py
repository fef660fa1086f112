"""Which proxy leads to a server, by kubectl's rules. Python's own know no networks, and proxy loopback."""

import ipaddress
import os
from contextlib import suppress

from yarl import URL

_SOCKS_PORT = 1080


def proxy_for(server: str, proxy_url: str) -> str | None:
    """A cluster's `proxy-url` always applies. The environment's never does to loopback or NO_PROXY."""
    if proxy_url:
        return _checked(proxy_url, "proxy-url")
    url = URL(server)
    name = f"{url.scheme.upper()}_PROXY"
    exceptions = ["127.0.0.0/8", "::1", *_variable("NO_PROXY").lower().split(",")]
    if not (proxy := _variable(name)) or url.host == "localhost":
        return None
    if any(_covers(entry.strip(), url.host or "", url.port) for entry in exceptions):
        return None
    return _checked(proxy if "://" in proxy else f"http://{proxy}", name)


def _variable(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.lower(), "")


def _covers(entry: str, host: str, port: int | None) -> bool:
    """An entry is `*`, a network, or an address or a domain with an optional port."""
    if entry == "*":
        return True
    if "]" in entry or entry.count(":") == 1:
        entry = entry.removesuffix(f":{port}")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        domain = entry.removeprefix("*")
        return bool(domain) and (host if domain[0] == "." else f".{host}").endswith(f".{domain.lstrip('.')}")
    with suppress(ValueError):
        return address in ipaddress.ip_network(entry.strip("[]"), strict=False)
    return False


def _checked(proxy: str, source: str) -> str:
    with suppress(ValueError):
        url = URL(proxy)
        if url.host and url.scheme in ("http", "https"):
            return proxy
        if url.host and url.scheme in ("socks5", "socks5h"):
            # Both leave names for the proxy to resolve.
            return str(url.with_scheme("socks5").with_port(url.port or _SOCKS_PORT))
    # Not quoted, since it may hold a password.
    raise ValueError(f"{source} must be an http, https or socks5 URL")
