"""The console's fleet page in Chromium, on the applications that `listing` stores."""

import asyncio
import statistics
import time
from typing import TYPE_CHECKING

from benchmarks.browser import chromium_options, running_console
from benchmarks.results import Target
from benchmarks.scenarios.listing import stored_fleet
from benchmarks.stage import Stage
from benchmarks.usage import MIB, memory_bytes
from ray_operator.model.kinds import Kind
from ray_operator.sandbox.control_plane import ADMIN_USER

if TYPE_CHECKING:
    from playwright.async_api import Page

_CHANGES = 20
_A_SECOND = Target("at most", 1, "value")
_PATIENCE = 300.0
# Resolves with the time at which the frame that first has the text has been drawn.
_UNTIL_SHOWN = """text => new Promise(done => {
    const look = () => document.querySelector("main").textContent.includes(text)
        ? requestAnimationFrame(() => setTimeout(() => done(Date.now() / 1000)))
        : requestAnimationFrame(look);
    look();
})"""


async def console(stage: Stage) -> None:
    from playwright.async_api import async_playwright

    await stage.once(stored_fleet)
    plane, count = stage.plane, stage.sizes.listed_applications
    total = f"{count:,} applications"
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(**chromium_options()) as browser,
    ):
        page = await browser.new_page(viewport={"width": 1280, "height": 900})
        mark = plane.audit.mark()
        with running_console(plane.kubeconfig, plane.directory / "console.log") as (address, process):
            async with stage.phase("first sync", settle=False):
                await page.goto(address)
                shown_at = await _until_shown(page, total)
            lists = plane.audit.requests(
                user=ADMIN_USER, verb="list", resource=Kind.APPLICATION.plural, since=mark
            )
            synced_at = lists[-1].answered.timestamp()
            stage.report(f"The console's first sync of {total}", synced_at - lists[0].time.timestamp(), "s")
            stage.report(
                "From its end until the fleet page is drawn", shown_at - synced_at, "s", None, _A_SECOND
            )

            began = time.time()
            await page.reload()
            stage.report("A later load of that page", await _until_shown(page, total) - began, "s")

            async with stage.phase("changes", settle=False):
                delays = await _changes(stage, page)
            stage.report(f"A change, until it is drawn, p50 of {_CHANGES}", statistics.median(delays), "s")
            stage.report("The slowest of those", max(delays), "s", None, _A_SECOND)

            began = time.time()
            await page.get_by_role("searchbox").fill(f"job-{count - 1}")
            stage.report("A search", await _until_shown(page, "1 application") - began, "s")
            stage.report("The console's memory", memory_bytes(process.processes()) / MIB, "MiB")


async def _changes(stage: Stage, page: "Page") -> list[float]:
    """Each is sent as soon as the last has shown, which is when the console rests the longest."""
    namespace, name = (await page.locator("td.name a").first.get_attribute("href") or "").split("/")[2:]
    delays = []
    for number in range(_CHANGES):
        message, began = f"change {number} of the benchmark", time.time()
        status = {
            "applicationState": {"state": "FAILED", "errorMessage": message},
            "terminationTime": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        }
        await stage.cluster.write(
            "PATCH", f"{Kind.APPLICATION.path(namespace, name)}/status", {"status": status}
        )
        delays.append(await _until_shown(page, message) - began)
    return delays


async def _until_shown(page: "Page", text: str) -> float:
    return float(await asyncio.wait_for(page.evaluate(_UNTIL_SHOWN, text), _PATIENCE))
