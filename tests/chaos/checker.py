"""Judges a chaos run from the API server, its audit log and the nodes, with none of the operator's code."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

APPLICATIONS = ("sparkoperator.k8s.io/v1beta2", "SparkApplication")
CAUSED = (("v1", "Pod"), ("v1", "Service"), ("v1", "ConfigMap"), ("networking.k8s.io/v1", "Ingress"))
OPERATOR = "ray-operator"

# Only a driver that really started creates executors, and their names hold an id of its run.
_EXECUTOR = re.compile(r"(?P<application>.+)-(?P<run>[0-9a-f]{16})-exec-\d+")


@dataclass(frozen=True)
class Expectation:
    # None for an application that was deleted.
    state: str | None
    fewest_runs: int
    most_runs: int


def unsettled(kube, namespace, expected):
    stored = {each["metadata"]["name"]: each.get("status", {}) for each in kube.list(APPLICATIONS, namespace)}
    found = []
    for name, expectation in expected.items():
        status = stored.get(name)
        state = None if status is None else status.get("applicationState", {}).get("state", "")
        held = {each["type"] for each in (status or {}).get("conditions", ()) if each["status"] == "True"}
        clean = status is None or "CleanedUp" in held
        if state != expectation.state or not clean:
            found.append(f"stuck: {name} is {state}, not a cleaned {expectation.state}: {status}")
    return found


def leaks(kube, namespace, foreign):
    """With no retention, nothing at all may be left."""
    return [
        f"leak: {kind[1]} {each['metadata']['name']}"
        for kind in CAUSED
        for each in kube.list(kind, namespace)
        if each["metadata"]["uid"] not in foreign and each["metadata"]["name"] != "kube-root-ca.crt"
    ]


def lost_foreign_objects(kube, namespace, foreign, requests):
    present = {each["metadata"]["uid"] for kind in CAUSED for each in kube.list(kind, namespace)}
    names = set(foreign.values())
    touched = {
        each.name for each in requests if each.user == OPERATOR and each.verb in ("delete", "patch")
    } & names
    return [
        f"foreign: {name} was touched"
        for name in touched | {foreign[uid] for uid in foreign.keys() - present}
    ]


def runs_by_application(requests):
    """For each run, when its executors were first created, and when one was last created or deleted."""
    spans = defaultdict(dict)
    for request in sorted(requests, key=lambda each: each.time):
        executor = _EXECUTOR.fullmatch(request.name) if request.resource == "pods" else None
        if executor and request.verb in ("create", "delete") and request.code in (200, 201):
            span = spans[executor["application"]].setdefault(executor["run"], [request.time, request.time])
            span[1] = request.time
    return {name: sorted(runs.values()) for name, runs in spans.items()}


def duplicate_runs(expected, requests, driver_starts):
    """The nodes count the runs, because a short one may end before it has an executor."""
    started = Counter(each.name.removesuffix("-driver") for each in driver_starts)
    runs = runs_by_application(requests)
    found = []
    for name, expectation in expected.items():
        spans = runs.get(name, [])
        if not max(expectation.fewest_runs, len(spans)) <= started[name] <= expectation.most_runs:
            found.append(
                f"runs: {name} ran {started[name]} times, {len(spans)} with executors: {expectation}"
            )
        if any(later[0] < earlier[1] for earlier, later in pairwise(spans)):
            found.append(f"overlap: two runs of {name} had executors at once: {spans}")
    return found
