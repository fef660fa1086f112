"""The sharded watch, when connections break (G3, G7)."""

import pytest

from ray_operator.model import labels
from ray_operator.model.kinds import Kind


def test_each_shard_watches_its_own_buckets(scene):
    def is_a_share(request):
        return request.query["labelSelector"].startswith(labels.BUCKET)

    watches = {"verb": "watch", "resource": "pods", "where": is_a_share}
    # The proxy's log also holds the watches of earlier operators, which had other numbers of shards.
    earlier = len(scene.proxy.requests(**watches))
    scene.proxy.cut_watches(**watches)

    def renewed():
        selectors = {each.query["labelSelector"] for each in scene.proxy.requests(**watches)[earlier:]}
        return len(selectors) > 1 and selectors

    selectors = scene.wait(renewed, "each shard to renew its watch")

    shares = [each.partition("(")[2].rstrip(")").split(",") for each in selectors]
    assert len(shares) == 2
    assert sorted(int(bucket) for share in shares for bucket in share) == list(range(labels.BUCKETS))


@pytest.mark.parametrize("fault", ["cut_watches", "silence_watches"])
def test_g7_a_broken_watch_resumes_without_a_list(scene_with, fault):
    scene = scene_with(watch_timeout="8s")
    scene.start()
    lists = len(scene.proxy.requests(verb="list"))

    scene.wait(lambda: getattr(scene.proxy, fault)(resource="pods"), "an open watch to break")
    scene.end()

    scene.cleaned()
    # Each shard may ask for one pod, to see whether the server's history has gone back.
    later = scene.proxy.requests(verb="list")[lists:]
    assert len(later) <= 2 and all((each.resource, each.query) == ("pods", {"limit": "1"}) for each in later)


def test_g3_a_relist_surfaces_the_deletes_that_an_expired_watch_missed(scene):
    scene.start("loses-driver")
    scene.start("deleted")
    with scene.proxy.drop_events(lambda event: True):
        scene.delete(Kind.POD, "loses-driver-driver", propagation="Orphan")
        scene.delete(Kind.POD, "deleted-driver", propagation="Orphan")
        scene.wait(
            lambda: not scene.kube.list(Kind.POD, scene.namespace, "spark-role=driver"), "the drivers to go"
        )
        scene.delete(Kind.APPLICATION, "deleted")
        assert scene.state("loses-driver") == "RUNNING"

        with scene.proxy.expire_watches(times=None):
            scene.proxy.cut_watches()
            scene.reaches("FAILED", "loses-driver")
            scene.wait(lambda: "The application was deleted" in scene.logs("deleted"), "the missed delete")

    scene.emptied()
