"""Runs an audit and reports it: the leftovers on standard output, and the rest on standard error."""

import argparse
import sys
import time
from collections import Counter
from typing import Any

from ray_operator.audit.classify import Retention, classify
from ray_operator.audit.findings import Finding, Leak, Outcome, Spared
from ray_operator.audit.purge import purge
from ray_operator.audit.retrying_transport import RetryingTransport
from ray_operator.audit.scan import Mistyped, scan
from ray_operator.cli.output import Table, print_data, print_errors
from ray_operator.cli.terminal import unfiltered
from ray_operator.client.names import checked_namespace
from ray_operator.kube.credentials import Credentials
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError
from ray_operator.model.printable import one_line
from ray_operator.model.spec import type_errors

_ERRORS_SHOWN = 5
_UNREADABLE = "Go clients such as Kueue cannot read the resource"


async def audit(arguments: argparse.Namespace) -> int:
    async with RetryingTransport(Credentials(arguments.kubeconfig, arguments.context)) as transport:
        named = arguments.namespace or transport.connection.default_namespace
        namespace = None if arguments.all_namespaces else checked_namespace(named)
        found = await scan(transport, namespace, arguments.selector)
        retention = Retention(arguments.keep_succeeded_driver, arguments.keep_failed_driver)
        findings = classify(found.inventory, retention, time.time())
        findings = [each for each in findings if found.selected is None or each.item.uid in found.selected]
        findings.sort(key=lambda each: (each.item.namespace, each.item.kind, each.item.name))
        leaks = [each for each in findings if isinstance(each.reason, Leak)]
        spared = [each for each in findings if isinstance(each.reason, Spared)]
        unquoted, malformed = [*found.unquoted.values()], [*found.malformed.values()]
        if not arguments.output:
            _print_findings(leaks, spared, namespace)
            _print_mistyped("Unquoted values", type_errors.ADVICE, unquoted)
            _print_mistyped("Malformed values", _UNREADABLE, malformed)
        if found.unchecked:
            kinds = " or ".join(kind.plural for kind in found.unchecked)
            _say(f"Not checked for values of the wrong type: you may not list {kinds}")
        problems = found.gaps
        if arguments.delete and leaks:
            problems += await _delete(transport, leaks)
    if arguments.output:
        mistyped = {"unquoted": unquoted, "malformed": malformed}
        print_data(_document(leaks, spared, problems) | mistyped, arguments.output)
    return print_errors(*problems)


def _print_findings(leaks: list[Finding], spared: list[Finding], namespace: str | None) -> None:
    if leaks:
        rows = [(each.item.namespace, each.item.kind, each.item.name, each.reason.value) for each in leaks]
        Table(namespace is None).print([("NAMESPACE", "KIND", "NAME", "REASON"), *rows])
        kinds = Counter(each.item.kind.plural for each in leaks)
        _say(f"Leftovers: {len(leaks)} ({', '.join(f'{kind} {count}' for kind, count in kinds.items())})")
    else:
        _say(f"No leftovers found{f' in namespace {one_line(namespace)}' if namespace else ''}.")
    for reason, count in Counter(each.reason for each in spared).most_common():
        _say(f"Left alone: {count} ({reason.value})")


def _print_mistyped(title: str, advice: str, resources: list[Mistyped]) -> None:
    if resources:
        _say(f"{title}: {len(resources)} ({advice})")
    for each in resources:
        fields = type_errors.in_brief(each.fields)
        _say("  " + one_line(f"{each.kind} {each.namespace}/{each.name}: {fields}"))


async def _delete(transport: Transport, leaks: list[Finding]) -> list[str]:
    problems = []
    progress = _Progress(len(leaks))
    try:
        await purge(transport, leaks, progress.step)
    except ApiError as error:
        problems.append(f"gave up: {error}")
    finally:
        outcomes = Counter(each.outcome for each in leaks)
        others = [f"{outcomes[each]} {each}" for each in (Outcome.CHANGED, Outcome.FAILED) if outcomes[each]]
        progress.end(", ".join([f"Deleted {outcomes[Outcome.DELETED]} of {len(leaks)}", *others]))
    for each in [each for each in leaks if each.error][:_ERRORS_SHOWN]:
        item = each.item
        problems.append(f"cannot delete {item.kind.lower()} {item.namespace}/{item.name}: {each.error}")
    return problems


class _Progress:
    """One line that is rewritten on a terminal, and a new one now and then in a log."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0
        self._terminal = sys.stderr.isatty()
        self._show()

    def step(self) -> None:
        self._done += 1
        if time.monotonic() > self._shown_at + (0.1 if self._terminal else 2.0):
            self._show()

    def end(self, summary: str) -> None:
        self._draw(f"\r\x1b[K{summary}" if self._terminal else summary)

    def _show(self) -> None:
        self._shown_at = time.monotonic()
        self._draw(f"Deleting: {self._done}/{self._total}", end="\r" if self._terminal else "\n")

    def _draw(self, text: str, end: str = "\n") -> None:
        print(text, end=end, file=unfiltered(sys.stderr), flush=True)


def _document(leaks: list[Finding], spared: list[Finding], problems: list[str]) -> dict[str, Any]:
    totals = {
        "leftovers": len(leaks),
        "leftAlone": len(spared),
        "byKind": Counter(each.item.kind.value for each in leaks),
        "byReason": Counter(each.reason.name for each in leaks),
        "byOutcome": Counter(each.outcome.value for each in leaks if each.outcome),
    }
    return {
        "leftovers": list(map(_entry, leaks)),
        "leftAlone": list(map(_entry, spared)),
        "totals": totals,
        "errors": problems,
    }


def _entry(finding: Finding) -> dict[str, str]:
    item = finding.item
    entry = {
        "namespace": item.namespace,
        "kind": item.kind,
        "name": item.name,
        "uid": item.uid,
        "reason": finding.reason.name,
        "message": finding.reason.value,
        "outcome": finding.outcome,
        "error": finding.error,
    }
    return {name: value for name, value in entry.items() if value}


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
