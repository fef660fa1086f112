"""What a server says of itself, in the names of its own fields (G12)."""

import re

import msgspec
import pytest

from ray_operator.kinds.connect.description import VIEW
from ray_operator.model.logs.root_cause import Fault
from ray_operator.model.reasons import FAILURE_REASONS, STABLE_AFTER
from ray_operator.model.spec.connect import SERVER_FIELDS, Executors, Server, SparkConnectSpec
from ray_operator.model.wire import decode_object
from ray_operator.run.describe.advice import advice_on
from tests.support.descriptions import described

THEN, AT_THEN = 1_577_836_800, "2020-01-01T00:00:00Z"


def server(now=THEN, generation=1, **status):
    metadata = {"name": "lake", "namespace": "etl", "resourceVersion": "1", "generation": generation}
    status = {"state": "Ready", "observedGeneration": 1, "lastSubmissionAttemptTime": AT_THEN} | status
    return described(VIEW, decode_object(msgspec.json.encode({"metadata": metadata, "status": status})), now)


def lost(cause, **more):
    failure = {"time": AT_THEN, "message": "its pod failed", "cause": cause} | more
    return {"consecutiveFailures": 1, "lastFailure": failure}


def aliases(model):
    return {field.alias or name for name, field in model.model_fields.items()}


def test_g12_advice_names_only_fields_that_a_server_has():
    texts = [
        advice_on(SERVER_FIELDS, reason, fault).text for reason in FAILURE_REASONS for fault in ("", *Fault)
    ]
    paths = set(re.findall(r"(?<![.\w])spec\.(\w+)(?:\.(\w+))?", " ".join(texts)))

    assert {("server", "template"), ("image", "")} <= paths
    for first, second in paths:
        assert first in aliases(SparkConnectSpec)
        assert not second or second in aliases({"server": Server, "executor": Executors}[first])
    assert "policy" not in " ".join(texts)


@pytest.mark.parametrize(
    ("short", "field"),
    [
        ("spec.driver.memory", "spec.server.memory"),
        ("spec.server.memory", "spec.server.memory"),
        ("spec.driver.memoryOverhead", "spec.sparkConf[spark.driver.memoryOverhead]"),
    ],
)
def test_g12_a_lost_server_says_what_to_raise_until_it_has_been_stable(short, field):
    status = lost("OutOfMemory", shortage={"role": "driver", "field": short})

    description = server(**status)

    assert (description.reason, description.field) == ("OutOfMemory", field)
    assert f"Advice:      raise {field}\n" in str(description)
    assert server(THEN + STABLE_AFTER, **status).advice == ""


def test_g12_an_exception_is_the_cause_only_if_it_ended_the_server():
    assert server(**lost("DriverError", exception="BindException")).cause == "BindException"
    assert server(**lost("Evicted", exception="BindException")).cause == "its pod failed"


def test_g12_executors_that_die_are_reported_with_the_field_to_raise():
    text = str(server(executorEnds={"OutOfMemory": 5}))

    assert "5 OutOfMemory" in text and "raise spec.sparkConf[spark.executor.memoryOverhead]" in text


def test_g13_a_held_edit_is_a_problem_and_counts_as_answered():
    held = {"type": "EditNotInForce", "status": "True", "reason": "QuotaExceeded", "message": "no room"}
    status = {"specHash": "old", "conditions": [held | {"lastTransitionTime": AT_THEN}]}

    description = server(generation=2, heldEdit={"generation": 2}, **status)

    assert (description.problem.reason, description.held_edit) == ("EditNotInForce", "no room")
    assert description.why == "it accepts connections"
    assert "no operator has answered" in server(generation=3, heldEdit={"generation": 2}, **status).why


def test_g12_a_server_that_keeps_failing_has_its_verdict_as_the_reason():
    problem = server(**lost("OutOfMemory") | {"consecutiveFailures": 2}).problem

    assert problem.reason == "OutOfMemory"
    assert problem.among({"ServerLost"}).cause == "the server keeps failing"
    assert server(**lost("") | {"consecutiveFailures": 2}).problem.reason == "ServerLost"


def holding(**messages):
    true = {"status": "True", "reason": "RetryBackOff", "lastTransitionTime": AT_THEN}
    return [true | {"type": name, "message": message} for name, message in messages.items()]


def test_a_held_edit_is_told_once():
    conditions = holding(Waiting="no room", EditNotInForce="the edit is not in force: no room")

    assert str(server(conditions=conditions)).count("no room") == 1


def test_a_crash_is_told_as_the_failure_and_the_wait_with_its_termination_message():
    status = lost("DriverError", terminationMessage="a file is not mounted") | {"consecutiveFailures": 3}

    text = str(server(state="NotReady", conditions=holding(Waiting="its pod failed; retrying"), **status))

    assert text.count("its pod failed") == 2 and "a file is not mounted" in text


def test_g12_a_refused_spec_has_its_field():
    said = {"type": "Waiting", "status": "True", "reason": "Invalid", "lastTransitionTime": AT_THEN}
    refusal = said | {"message": "spec.server.memory: should be a size"}
    assert server(state="Failed", conditions=[refusal]).field == "spec.server.memory"
