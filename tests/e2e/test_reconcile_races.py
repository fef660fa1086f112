"""Callers that overwrite each other's token, in both placements."""

import asyncio

from ray_operator import AsyncClient
from ray_operator.model.kinds import Kind


def test_racing_reconciles_each_see_what_came_before_them(placed, placement, control_plane):
    placed.start(labels={"team": "a"})

    async def race():
        async with AsyncClient(placed.namespace, kubeconfig=control_plane.kubeconfig) as client:
            before = await client.reconcile(selector="team=a", timeout=90)
            placed.end()
            placed.wait(
                lambda: placed.find(Kind.POD, "job-driver")["status"]["phase"] == "Succeeded", "the end"
            )
            assert placed.state() == "RUNNING"
            return before, await asyncio.gather(*(client.reconcile("job", timeout=90) for _ in range(8)))

    def is_driver(event):
        metadata = event["object"].get("metadata", {})
        return (metadata.get("namespace"), metadata.get("name")) == (placed.namespace, "job-driver")

    with placed.proxy.drop_events(is_driver):
        before, after = asyncio.run(race())

    assert before["job"].placement == ("dedicated" if placement else "packed")
    assert (before["job"].state, {each.state for each in after}) == ("RUNNING", {"COMPLETED"})
