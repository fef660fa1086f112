import msgspec

from ray_operator.engine.feeds import feeds_of
from ray_operator.engine.messages import Signal
from ray_operator.engine.router import Router
from ray_operator.kinds.application.api import application_from
from ray_operator.kinds.application.controller import controller
from ray_operator.model.keys import Key
from ray_operator.model.kinds import Kind
from ray_operator.model.pods.records import Role
from ray_operator.model.wire import decode_object
from ray_operator.run.settings import RunSettings
from tests.support.records import record
from tests.support.virtual_time import run_virtually

KEY, ELSEWHERE = Key("a", "job", "1"), Key("b", "job", "2")


def application(key):
    metadata = {**key._asdict(), "resourceVersion": "1"}
    return application_from(decode_object(msgspec.json.encode({"metadata": metadata})))


class Shard:
    """Watches the namespaces a and b, each by itself."""

    def __init__(self):
        self.started = []
        self.router = Router(controller(RunSettings()), lambda _, entry: self.started.append(entry.key))
        self._feeds = {name: feeds_of([self.router], lambda *_: True, name) for name in "ab"}

    def feed(self, kind, key=KEY):
        return self._feeds[key.namespace][kind].feed

    def mail(self, key):
        return run_virtually(self.router.entries[key].mailbox.take(0, 0))

    def news(self, key):
        return {each.name: deleted for each, deleted in self.mail(key).objects.values()}


def test_a_relist_delivers_what_changed_and_surfaces_missed_deletes():
    shard = Shard()
    shard.feed(Kind.POD).replace([(KEY, record(name)) for name in ("same", "changed", "gone")])
    shard.mail(KEY)
    shard.feed(Kind.POD).replace(
        [(KEY, each) for each in (record("same"), record("changed", 2), record("new"))]
    )
    assert shard.news(KEY) == {"changed": False, "new": False, "gone": True}
    assert not shard.router.rewound


def test_a_relist_speaks_only_for_its_kind_and_namespace():
    shard = Shard()
    for key in (KEY, ELSEWHERE):
        shard.feed(Kind.POD, key).apply((key, record("pod")), False)
        shard.feed(Kind.SERVICE, key).apply((key, record("ui", role=Role.FRONT, kind=Kind.SERVICE)), False)
    shard.feed(Kind.POD).replace([])
    assert shard.news(KEY) == {"pod": True, "ui": False}
    assert shard.news(ELSEWHERE) == {"pod": False, "ui": False}


def test_a_relist_tells_a_recreated_application_from_its_namesake():
    shard, recreated = Shard(), KEY._replace(uid="3")
    for key in (KEY, ELSEWHERE, recreated):
        shard.feed(Kind.APPLICATION, key).replace([application(key)])
    shard.router.replay(shard.router.entries[recreated])
    mail = [shard.mail(key) for key in (KEY, ELSEWHERE, recreated)]
    assert [each.resource_deleted for each in mail] == [True, False, False]
    assert [Signal.NAMESAKE in each.signals for each in mail] == [True, False, True]


def test_a_leftover_starts_an_actor_but_its_deletion_does_not():
    shard = Shard()
    shard.feed(Kind.POD).apply((KEY, record("pod")), True)
    shard.feed(Kind.POD, ELSEWHERE).apply((ELSEWHERE, record("pod")), False)
    assert shard.started == [ELSEWHERE]


def test_g3_a_list_with_an_older_version_shows_that_history_has_gone_back():
    shard = Shard()
    shard.feed(Kind.POD).apply((KEY, record("pod", 9)), False)
    shard.feed(Kind.POD).replace([(KEY, record("pod", 4))])
    assert shard.router.rewound
