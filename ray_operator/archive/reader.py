"""Reads an archived log with the caller's own credentials."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing, closing

from ray_operator.archive.access import StoreCredentials, split_url
from ray_operator.model.errors import OperatorError

_CHUNK_BYTES = 1 << 18
_MOST_TAIL_BYTES = 64 << 20


async def archived_log(url: str, tail: int | None) -> AsyncGenerator[bytes]:
    async with aclosing(_chunks(url)) as chunks:
        if tail is None:
            async for chunk in chunks:
                yield chunk
            return
        kept: deque[tuple[bytes, int]] = deque()
        newlines = 0
        async for chunk in chunks:
            kept.append((chunk, chunk.count(b"\n")))
            newlines += kept[-1][1]
            while newlines - kept[0][1] > tail or len(kept) * _CHUNK_BYTES > _MOST_TAIL_BYTES:
                newlines -= kept.popleft()[1]
    if tail:
        text = b"".join(chunk for chunk, _ in kept)
        ending = b"\n" if text.endswith(b"\n") else b""
        yield b"\n".join(text.removesuffix(b"\n").split(b"\n")[-tail:]) + ending


async def _chunks(url: str) -> AsyncGenerator[bytes]:
    from botocore.exceptions import BotoCoreError, ClientError

    bucket, key = split_url(url)
    try:
        stored = await asyncio.to_thread(
            lambda: StoreCredentials().load().client().get_object(Bucket=bucket, Key=key)
        )
        with closing(stored["Body"]) as body:
            while chunk := await asyncio.to_thread(body.read, _CHUNK_BYTES):
                yield chunk
    except (BotoCoreError, ClientError, ValueError) as error:
        raise OperatorError(f"cannot read the archived log {url}: {error}") from None
