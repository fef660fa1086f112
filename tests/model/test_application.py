import hashlib

import msgspec
import pytest

from ray_operator.kinds.application.api import Application, application_from
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.spec import parse_spec
from ray_operator.model.status.fields import NO_STATUS, State
from ray_operator.model.wire import decode_object, decode_page

SPEC = b'{"type": "Scala", "image": "spark:4", "driver": {"cores": 1}, "arguments": ["\xc3\xa9", "b"]}'


def stored(spec: bytes = SPEC, status: bytes = b"{}") -> bytes:
    return b'{"metadata": {"name": "job", "resourceVersion": "1"}, "spec": %s, "status": %s}' % (spec, status)


def read(spec: bytes = SPEC, status: bytes = b"{}") -> Application:
    return application_from(decode_object(stored(spec, status)))


def hash_with(**changes: object) -> str:
    return read(msgspec.json.encode({**changes, **msgspec.json.decode(SPEC), **changes})).spec_hash


def nested(depth: int) -> bytes:
    return b'{"a": "[{\\"", "b":' * depth + b"1" + b"}" * depth


def test_g2_the_hash_that_an_earlier_release_stored_is_still_known() -> None:
    canonical = '{"arguments":["é","b"],"driver":{"cores":1},"image":"spark:4","type":"Scala"}'
    assert hashlib.sha256(canonical.encode()).hexdigest()[:20] == "a4109ac44b7bb2881942"
    status = b'{"applicationState": {"state": "RUNNING"}, "specHash": "%s", "observedGeneration": 7}'
    assert not read(status=status % b"a4109ac44b7bb2881942").edited
    assert read(status=status % b"another").edited


@pytest.mark.parametrize(
    "changes",
    [
        {"driver": {"cores": 1}},
        {"suspend": True, "timeToLiveSeconds": 5},
        {"deps": {}, "volumes": [], "mainClass": None},
        {"driver": {"cores": 1, "template": {"metadata": {"creationTimestamp": None}}}},
    ],
)
def test_g2_order_blanks_suspend_and_time_to_live_leave_the_hash_alone(changes: dict[str, object]) -> None:
    assert hash_with(**changes) == read().spec_hash


@pytest.mark.parametrize(
    "changes", [{"driver": {"cores": 2}}, {"arguments": ["b", "é"]}, {"arguments": ["é", "b", ""]}]
)
def test_a_real_edit_changes_the_hash(changes: dict[str, object]) -> None:
    assert hash_with(**changes) != read().spec_hash


@pytest.mark.parametrize("depth", [40, 140, 400, 800, 930, 9000])
def test_g8_json_of_any_depth_fails_only_its_own_application(depth: int) -> None:
    spec = b'{"driver": {"template": %s}, "suspend": true}' % nested(depth)
    status = b'{"executorState": %s}' % nested(depth)
    page = decode_page(b'{"metadata": {}, "items": [%s, %s]}' % (stored(spec, status), stored()))
    deep, neighbour = map(application_from, page.items)
    assert neighbour == read() and deep.control.suspend and deep.status_problem
    with pytest.raises(InvalidApplicationError, match=r"spec\.driver\.template.*levels deep"):
        parse_spec(msgspec.json.decode(deep.spec))


@pytest.mark.parametrize(
    "status", [b"{}", b"null", b'{"applicationState": {}, "driverInfo": {}, "terminationTime": null}']
)
def test_a_blank_status_means_new(status: bytes) -> None:
    assert (read(status=status).status, read(status=status).status_problem) == (NO_STATUS, "")


def test_a_status_with_nulls_and_unknown_fields_is_read() -> None:
    status = read(
        status=b'{"applicationState": {"state": "FAILED"}, "executorState": null, "extra": 1}'
    ).status
    assert status.state is State.FAILED


@pytest.mark.parametrize(
    ("status", "field"),
    [
        (b'{"applicationState": {"state": "DANCING"}}', "state"),
        (b'{"executionAttempts": "two"}', "executionAttempts"),
    ],
)
def test_g2_an_unreadable_status_is_not_taken_for_new(status: bytes, field: str) -> None:
    assert field in read(status=status).status_problem


@pytest.mark.parametrize(
    ("status", "superseded"),
    [
        ({"applicationState": {"state": "COMPLETED"}}, False),
        ({"applicationState": {"state": "COMPLETED"}, "specHash": read().spec_hash}, True),
    ],
    ids=["pruned", "whole"],
)
def test_g2_a_rerun_token_is_new_only_to_a_status_that_would_have_kept_it(status, superseded) -> None:
    manifest = msgspec.json.decode(stored()) | {"status": status}
    manifest["metadata"]["annotations"] = {"ray-operator.dev/rerun": "1"}
    assert application_from(decode_object(msgspec.json.encode(manifest))).superseded is superseded


def test_suspend_is_honoured_beside_a_malformed_restart_policy() -> None:
    assert read(b'{"suspend": true, "restartPolicy": {"onFailureRetries": "many"}}').control.suspend


def test_two_readings_of_a_status_share_its_words_and_ids() -> None:
    running = {"type": "Running", "status": "True", "reason": "Running", "message": ""}
    status = {
        "submissionID": "an id",
        "executorState": {"exec-1": "RUNNING"},
        "conditions": [running | {"lastTransitionTime": "2027-01-15T08:00:00Z"}],
    }

    one, other = (read(status=msgspec.json.encode(status)).status for _ in range(2))

    assert one.submission_id == "an id" and one.submission_id is other.submission_id
    assert one.conditions[0].reason is other.conditions[0].reason
    assert one.executor_state["exec-1"] is other.executor_state["exec-1"]
