"""The applications that the user may list, kept current by one watch that all pages share."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing

import msgspec

from ray_operator.client.application import SparkApplication, stored, wire_of
from ray_operator.client.changes import Follower
from ray_operator.client.errors import ClientError, UnavailableError
from ray_operator.client.problems import Problem
from ray_operator.client.session import Session
from ray_operator.console.parts import STAGE_OF
from ray_operator.kube.watch import Query
from ray_operator.model import labels
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind
from ray_operator.model.schedule import owning_schedule

TEAM_LABEL = "team"
_LONGEST_PAUSE = 30.0


class Entry(msgspec.Struct, gc=False):
    """What filters and sorts read, worked out once for each change."""

    application: SparkApplication
    namespace: str
    name: str
    team: str
    stage: str
    created_at: float
    schedule: Key | None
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
        stage=STAGE_OF[application.state],
        created_at=inner.created_at,
        schedule=owning_schedule(wire_of(application).metadata)
        if labels.SCHEDULE_NAME in inner.labels
        else None,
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
        self._follower = Follower(session, Query(Kind.APPLICATION.path(namespace)))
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
            # A wait becomes a problem by lasting, with no event to say so.
            if each.problem is None and each.stage != "completed":
                each.problem = each.application.problem
                each.words += f" {each.problem.reason.lower()}" if each.problem else ""
            found.append(each)
        return found

    async def _follow(self) -> None:
        pause = 0.5
        while True:
            try:
                await self._follower.start()
                self._entries = {uid: entry_of(each) for uid, each in self._follower.known.items()}
                self.synced, self.error = True, None
                self._on_change(None)
                async with aclosing(self._follower.changes()) as changes:
                    async for change in changes:
                        pause = 0.5
                        if change.type == "DELETED":
                            self._entries.pop(change.application.uid, None)
                        else:
                            self._entries[change.application.uid] = entry_of(change.application)
                        self._on_change(change.application)
            except (ClientError, msgspec.MsgspecError) as error:
                # A proxy's login page is an answer too, and no list.
                self.error = (
                    error if isinstance(error, ClientError) else UnavailableError(f"not a list: {error}")
                )
                self.synced, self._entries = False, {}
                self._on_change(None)
            # Each refusal is a line in somebody's audit log.
            pause = min(2 * pause, 4.0 if isinstance(self.error, UnavailableError) else _LONGEST_PAUSE)
            await asyncio.sleep(pause)
