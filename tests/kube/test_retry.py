import asyncio
import math

import pytest

from ray_operator.engine.backoff import Backoff
from ray_operator.kube.retry import retry
from ray_operator.model.errors import ApiError
from tests.support.virtual_time import run_virtually


def attempts(errors, tries):
    """When each attempt was made, and what came of them all."""

    async def run():
        clock, times, left = asyncio.get_running_loop().time, [], iter(errors)
        began = clock()

        async def attempt():
            times.append(round(clock() - began, 3))
            if error := next(left, None):
                raise error
            return "done"

        try:
            return times, await retry(attempt, ApiError, tries, Backoff(1.0, 5.0))
        except Exception as error:
            return times, error

    return run_virtually(run())


def test_g10_the_pause_doubles_up_to_its_limit():
    assert attempts([ApiError(500, "")] * 5, lambda _: math.inf) == ([0, 1, 3, 7, 12, 17], "done")


def test_g10_the_server_sets_the_pause_up_to_the_same_limit():
    errors = [ApiError(429, "", 3), ApiError(429, "", 3600), ApiError(429, "", 0)]

    assert attempts(errors, lambda _: math.inf) == ([0, 3, 8, 12], "done")


@pytest.mark.parametrize(
    ("errors", "made"),
    [([ApiError(429, "")] * 9, 3), ([ApiError(429, ""), ApiError(500, "")], 2), ([ValueError()], 1)],
    ids=["too-often", "unsafe-to-repeat", "another-error"],
)
def test_the_last_error_is_raised(errors, made):
    times, outcome = attempts(errors, lambda error: 3 if error.code == 429 else 1)

    assert (len(times), outcome) == (made, errors[made - 1])
