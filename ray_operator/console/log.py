"""The end of a pod's log, and what is added to it, with secrets hidden."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from ray_operator.client.errors import ClientError, UnavailableError
from ray_operator.client.logs import in_lines, log_chunks
from ray_operator.console.visit import Visit
from ray_operator.model.policy import layers_of
from ray_operator.model.redaction import secrets_in, without_secrets

TAIL_LINES = 2000
_LONGEST_LINE = 4000


async def log_updates(visit: Visit) -> AsyncGenerator[dict[str, str | bool]]:
    """Text, and at last the reason that there is no more. `retry` says that it is worth asking again."""
    executor = visit.number("executor")
    try:
        application = await visit.application()
        layers = layers_of(await visit.policies(application.namespace))
        secrets = set(secrets_in([application.manifest.get("spec"), *layers]))
        chunks = log_chunks(visit.session, application, executor, True, TAIL_LINES)
        async with aclosing(in_lines(chunks)) as batches:
            async for lines in batches:
                yield {"text": without_secrets("".join(map(_shortened, lines)), secrets)}
    except ClientError as error:
        yield {"end": str(error), "retry": isinstance(error, UnavailableError)}
    else:
        # A proxy or a kubelet may also end the log of a pod that goes on.
        yield {"end": "End of the log.", "retry": executor is None and application.state == "RUNNING"}


def _shortened(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + " …\n"
