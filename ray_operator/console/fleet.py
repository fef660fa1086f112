"""The applications that the user may list, kept current by one watch that all pages share."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing

import msgspec

from ray_operator.client.application import SparkApplication, stored
from ray_operator.client.errors import ClientError, UnavailableError
from ray_operator.client.session import Session
from ray_operator.client.watching import Follower
from ray_operator.console.parts import APPLICATIONS
from ray_operator.engine.backoff import Backoff
from ray_operator.kube.watch import Query
from ray_operator.model.description import Problem, Tone
from ray_operator.model.kinds import Kind

TEAM_LABEL = "team"
_AFTER_OUTAGE = Backoff(1.0, 4.0)
# Longer, as each refusal is a line in somebody's audit log.
_AFTER_REFUSAL = Backoff(1.0, 30.0)


class Entry(msgspec.Struct, gc=False):
    """What filters and sorts read, worked out once for each change."""

    application: SparkApplication
    namespace: str
    name: str
    team: str
    tone: Tone
    created_at: float
    # In lower case, for the search.
    words: str
    problem: Problem | None


def entry_of(application: SparkApplication) -> Entry:
    inner = stored(application)
    tags = " ".join(f"{name}={value}" for name, value in inner.labels.items())
    problem = application.problem
    failure = application.status.last_failure
    said = f"{application.message} {failure.exception if failure else ''}"
    words = f"{application} {application.state} {problem.reason if problem else ''} {said} {tags}"
    return Entry(
        application=application,
        namespace=application.namespace,
        name=application.name,
        team=inner.labels.get(TEAM_LABEL) or application.namespace,
        tone=APPLICATIONS.states[application.state.name],
        created_at=inner.created_at,
        words=words.lower(),
        problem=problem,
    )


class Fleet:
    """Of one namespace or, with none, of all. `on_change` gets None when everything may have changed."""

    def __init__(
        self, session: Session, namespace: str, on_change: Callable[[SparkApplication | None], None]
    ) -> None:
        self.namespace = namespace
        self.synced = False
        # Why it could not be listed, until it has been.
        self.error: ClientError | None = None
        self._entries: dict[str, Entry] = {}
        self._follower = Follower(session, Query(Kind.APPLICATION.path(namespace)), SparkApplication)
        self._on_change = on_change
        self.task = asyncio.create_task(self._follow())

    @property
    def outage(self) -> str:
        """Why what it holds may be out of date."""
        return self._follower.problem if self.synced else ""

    def entries(self, namespace: str = "") -> list[Entry]:
        found = []
        for each in self._entries.values():
            if namespace and each.namespace != namespace:
                continue
            # A wait becomes a problem as time passes, which no event reports.
            if each.problem is None and each.tone is not Tone.COMPLETED:
                each.problem = each.application.problem
                each.words += f" {each.problem.reason.lower()}" if each.problem else ""
            found.append(each)
        return found

    async def _follow(self) -> None:
        failures = 0
        while True:
            try:
                await self._follower.start()
                self._entries = {uid: entry_of(each) for uid, each in self._follower.known.items()}
                self.synced, self.error = True, None
                self._on_change(None)
                async with aclosing(self._follower.updates()) as changes:
                    async for change in changes:
                        failures = 0
                        if change.type == "DELETED":
                            self._entries.pop(change.application.uid, None)
                        else:
                            self._entries[change.application.uid] = entry_of(change.application)
                        self._on_change(change.application)
            except (ClientError, msgspec.MsgspecError) as error:
                # What cannot be decoded may be a proxy's login page.
                self.error = (
                    error if isinstance(error, ClientError) else UnavailableError(f"not a list: {error}")
                )
                self.synced, self._entries = False, {}
                self._on_change(None)
            failures += 1
            backoff = _AFTER_OUTAGE if isinstance(self.error, UnavailableError) else _AFTER_REFUSAL
            await asyncio.sleep(backoff.doubled(failures))
