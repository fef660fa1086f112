"""Asks an operator for its actors. It tells only callers on its own machine, or through a forwarded port."""

import aiohttp
import msgspec

from ray_operator.client.errors import ClientError
from ray_operator.model.snapshot import ActorInfo

_TIMEOUT = aiohttp.ClientTimeout(total=30)


async def fetch_actors(port: int) -> list[ActorInfo]:
    if not 0 < port < 65536:
        raise ClientError(f"the port must be from 1 to 65535, not {port}")
    url = f"http://127.0.0.1:{port}/actors"
    try:
        async with aiohttp.request("GET", url, timeout=_TIMEOUT, allow_redirects=False) as response:
            if response.status != 200:
                raise ClientError(f"{url} answered {response.status}: {(await response.read())[:200]!r}")
            return msgspec.json.decode(await response.read(), type=list[ActorInfo])
    except (aiohttp.ClientError, OSError, msgspec.MsgspecError) as error:
        raise ClientError(
            f"no operator answers at {url} ({str(error) or 'timed out'}); "
            "run this in the operator's pod, or forward its port"
        ) from None
