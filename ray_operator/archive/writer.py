"""Streams a run's log from the API server to the store, one part at a time."""

import asyncio
import base64
import hashlib
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from typing import Any

import msgspec

from ray_operator.archive.access import StoreAccess, split_url
from ray_operator.archive.archiver import CONCURRENT_UPLOADS, ArchiveError
from ray_operator.kube.transport import Transport
from ray_operator.model import labels
from ray_operator.model.errors import ApiError
from ray_operator.model.kinds import API_VERSION, Kind, Manifest
from ray_operator.model.pods.records import Record
from ray_operator.model.status.fields import Archived
from ray_operator.model.tasks import Archive

# With S3's limit of 10,000 parts, this allows a log of 78 GiB.
PART_BYTES = 8 << 20
_LOG_IDLE_TIMEOUT = 30.0
_LONGEST_PROBLEM = 300


class ArchiveWriter:
    def __init__(self, transport: Transport, url: str) -> None:
        self.access: StoreAccess | None = None
        self._transport = transport
        self._bucket, self._prefix = split_url(url)
        self._client: tuple[StoreAccess, Any] | None = None
        self._threads = ThreadPoolExecutor(CONCURRENT_UPLOADS * 2, "archive")

    async def archive(self, request: Archive) -> Archived:
        folder = "/".join(filter(None, (self._prefix, *request.application.key, str(request.run_number))))
        try:
            resource = msgspec.json.encode(await self._resource(request))
            await self._s3(
                "put_object", Key=f"{folder}/application.json", Body=resource, ContentType="application/json"
            )
            problem = await self._copy_log(request, request.driver, f"{folder}/driver.log")
            executors = [
                each.name
                for each in request.executors
                if await self._copy_log(request, each, f"{folder}/executors/{each.name}.log") is None
            ]
        except ApiError as error:
            raise ArchiveError(f"cannot read from the cluster: {error}"[:_LONGEST_PROBLEM]) from None
        url = f"s3://{self._bucket}/{folder}"
        return Archived(
            run_number=request.run_number,
            resource=f"{url}/application.json",
            log=f"{url}/driver.log" if problem is None else "",
            executor_logs=tuple(f"{url}/executors/{name}.log" for name in executors),
            problem=problem or "",
        )

    async def _resource(self, request: Archive) -> Manifest:
        application = request.application
        resource: Manifest = {"apiVersion": API_VERSION, "kind": Kind.APPLICATION}
        resource["metadata"] = {**application.key._asdict(), "labels": application.labels}
        with suppress(ApiError):
            stored = await self._transport.request("GET", Kind.APPLICATION.path(*application.key[:2]))
            metadata = msgspec.json.decode(stored)["metadata"]
            if metadata["uid"] == application.key.uid:
                resource["metadata"] = {
                    name: value for name, value in metadata.items() if name != "managedFields"
                }
        # As they were when the run ended: by now the next one may have begun.
        return resource | {"spec": msgspec.Raw(application.spec), "status": application.status}

    async def _copy_log(self, request: Archive, pod: Record | None, key: str) -> str | None:
        """None once the log is stored, and otherwise why not. That is empty if the pod never started."""
        if pod is None:
            return "the driver pod was gone before its log could be read"
        if pod.phase == "Pending":
            return ""
        path = Kind.POD.path(request.application.key.namespace, pod.name) + "/log"
        container = labels.DRIVER_CONTAINER if pod is request.driver else labels.EXECUTOR_CONTAINER
        log = self._transport.stream(
            path, {"container": container}, accept="*/*", idle_timeout=_LOG_IDLE_TIMEOUT
        )
        try:
            async with aclosing(log), aclosing(_in_parts(log)) as parts:
                await self._upload(key, parts)
        except ApiError as error:
            if error.passing:
                raise
            return f"the driver's log cannot be read: {error}"[:_LONGEST_PROBLEM]
        return None

    async def _upload(self, key: str, parts: AsyncGenerator[bytes]) -> None:
        text = {"Key": key, "ContentType": "text/plain; charset=utf-8"}
        part = await anext(parts, b"")
        if len(part) < PART_BYTES:
            await self._s3("put_object", Body=part, **text)
            return
        upload = {"Key": key, "UploadId": (await self._s3("create_multipart_upload", **text))["UploadId"]}
        uploaded: list[Manifest] = []
        try:
            while part:
                stored = await self._s3("upload_part", Body=part, PartNumber=len(uploaded) + 1, **upload)
                uploaded.append({"ETag": stored["ETag"], "PartNumber": len(uploaded) + 1})
                part = await anext(parts, b"")
            await self._s3("complete_multipart_upload", MultipartUpload={"Parts": uploaded}, **upload)
        except BaseException:
            # Not waited for, since the store may be what failed. Abandoned parts would be billed for ever.
            self._threads.submit(self._call, "abort_multipart_upload", upload)
            raise

    async def _s3(self, operation: str, **arguments: Any) -> Any:
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, self._call, operation, arguments
        )

    def _call(self, operation: str, arguments: dict[str, Any]) -> Any:
        from botocore.exceptions import BotoCoreError, ClientError

        if (access := self.access) is None:
            raise ArchiveError("there are no credentials for the store")
        if "Body" in arguments:
            # A bucket with Object Lock refuses an upload without a checksum.
            digest = hashlib.md5(arguments["Body"], usedforsecurity=False).digest()
            arguments = {**arguments, "ContentMD5": base64.b64encode(digest).decode()}
        try:
            if self._client is None or self._client[0] != access:
                self._client = (access, access.client())
            return getattr(self._client[1], operation)(Bucket=self._bucket, **arguments)
        except ClientError as error:
            # Only the code: some of the messages quote the access key.
            raise ArchiveError(f"the store answered {error.response.get('Error', {}).get('Code')}") from None
        except BotoCoreError as error:
            raise ArchiveError(f"the store cannot be reached ({type(error).__name__})") from None
        except ValueError:
            raise ArchiveError("the store's endpoint is not a valid URL") from None


async def _in_parts(chunks: AsyncGenerator[bytes]) -> AsyncGenerator[bytes]:
    gathered: list[bytes] = []
    size = 0
    async for chunk in chunks:
        gathered.append(chunk)
        size += len(chunk)
        if size >= PART_BYTES:
            # Some stores want all parts but the last to have the same size.
            whole = b"".join(gathered)
            gathered, size = [whole[PART_BYTES:]], size - PART_BYTES
            part, whole = whole[:PART_BYTES], b""
            yield part
    if size:
        yield b"".join(gathered)
