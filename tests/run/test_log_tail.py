"""Reading a failed driver's log, where the API server's limits and faults come in."""

from ray_operator.engine.effects import Verb
from ray_operator.model.kinds import Kind
from tests.simulation.api_server import USER
from tests.simulation.teams import Teams

LOG = b'Traceback (most recent call last):\n  File "/job.py", line 1\nValueError: hunter2\n'
SECRET = {"sparkConf": {"spark.db.password": "hunter2"}}


def failure(world):
    world.finish(1)
    world.run(30)
    assert world.application.state == "FAILED"
    return world.application.status["lastFailure"]


def test_long_lines_do_not_push_the_end_of_the_log_past_the_limit_on_bytes(world):
    world.server.log = (b"x" * 4000 + b"\n") * 1000 + LOG
    world.start(SECRET)

    assert failure(world)["exception"] == "ValueError: [redacted]"


def test_a_line_that_the_limit_cuts_is_not_kept(world):
    world.server.log = b"x" * (256 * 1024 - 4) + b"hunter2\n"
    world.start(SECRET)

    assert failure(world) == {"runNumber": 1}


def test_no_text_is_kept_if_the_runs_secrets_cannot_be_known(world):
    world.server.log = LOG
    Teams(world).policy(defaults=SECRET)
    world.start()
    world.server.delete(world.server.all(Kind.POLICY)[0], USER)
    world.refuse(Verb.GET, Kind.CONFIG_MAP, 403, "forbidden")

    assert failure(world) == {"runNumber": 1}
