from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ray_operator.kinds.schedule.cron import parse_timetable
from ray_operator.model.errors import InvalidApplicationError

# The nights on which clocks change: by an hour, at midnight, by half an hour, and south of the equator.
CHANGES = [
    ("Europe/Berlin", "2024-03-31"),
    ("Europe/Berlin", "2024-10-27"),
    ("America/New_York", "2024-03-10"),
    ("America/New_York", "2024-11-03"),
    ("America/Havana", "2024-03-10"),
    ("America/Havana", "2024-11-03"),
    ("America/Santiago", "2024-04-07"),
    ("America/Santiago", "2024-09-08"),
    ("Australia/Lord_Howe", "2024-04-07"),
    ("Australia/Lord_Howe", "2024-10-06"),
]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def ticks(schedule, zone="", start="2027-01-01T00:00Z", count=3, local="UTC"):
    timetable, at, found = (
        parse_timetable(schedule, zone, local),
        datetime.fromisoformat(start).timestamp(),
        [],
    )
    for _ in range(count):
        at = timetable.after(at)
        found.append(f"{datetime.fromtimestamp(at, UTC):%m-%d %H:%M}")
    return ", ".join(found)


@pytest.mark.parametrize(
    ("schedule", "zone", "expected"),
    [
        ("*/20 * * * *", "", "01-01 00:20, 01-01 00:40, 01-01 01:00"),
        ("  0 9 ? jan,Jul MON-tue ", "", "01-04 09:00, 01-05 09:00, 01-11 09:00"),
        ("@hourly", "", "01-01 01:00, 01-01 02:00, 01-01 03:00"),
        ("@midnight", "Asia/Kolkata", "01-01 18:30, 01-02 18:30, 01-03 18:30"),
        ("@weekly", "Local", "01-03 00:00, 01-10 00:00, 01-17 00:00"),
        ("@monthly", "UTC", "02-01 00:00, 03-01 00:00, 04-01 00:00"),
        ("@every 1h30m", "", "01-01 01:30, 01-01 03:00, 01-01 04:30"),
        ("CRON_TZ=Asia/Tokyo 0 12 * * *", "Europe/Berlin", "01-01 03:00, 01-02 03:00, 01-03 03:00"),
        ("TZ=Asia/Tokyo @daily", "", "01-01 15:00, 01-02 15:00, 01-03 15:00"),
        # Either day field will do, also when one is a step.
        ("0 0 2 * MON", "", "01-02 00:00, 01-04 00:00, 01-11 00:00"),
        ("0 0 */10 * MON", "", "01-04 00:00, 01-11 00:00, 01-18 00:00"),
        ("0 0 * * 1/2", "", "01-04 00:00, 01-06 00:00, 01-08 00:00"),
    ],
)
def test_what_an_expression_means(schedule, zone, expected):
    assert ticks(schedule, zone) == expected


def test_without_a_zone_it_is_the_operators():
    assert ticks("@daily", local="Asia/Tokyo", count=1) == "01-01 15:00"


def test_a_time_that_is_skipped_runs_at_the_end_of_the_gap_and_one_that_repeats_runs_once():
    assert (
        ticks("30 2 * * *", "Europe/Berlin", "2027-03-27T00:00Z") == "03-27 01:30, 03-28 01:00, 03-29 00:30"
    )
    assert (
        ticks("30 2 * * *", "Europe/Berlin", "2027-10-30T00:00Z") == "10-30 00:30, 10-31 00:30, 11-01 01:30"
    )
    assert ticks("30 2 * * *", "Europe/Berlin", "2027-10-31T01:10Z", count=1) == "11-01 01:30"


@seeded
@given(st.sampled_from(CHANGES), st.integers(0, 4) | st.just(23), st.integers(0, 59), st.integers(0, 7200))
def test_a_daily_time_runs_once_a_day_across_a_change_however_late_the_operator(change, hour, minute, late):
    name, day = change
    zone, timetable = ZoneInfo(name), parse_timetable(f"{minute} {hour} * * *", name)
    wanted = datetime.fromisoformat(day).replace(hour=hour, minute=minute) - timedelta(days=2)
    now = wanted.replace(tzinfo=zone).timestamp() - 1
    for _ in range(5):
        tick = timetable.after(now)
        before, at = (datetime.fromtimestamp(each, zone).replace(tzinfo=None) for each in (tick - 1, tick))
        assert before < wanted <= at or at == wanted
        now, wanted = tick + late, wanted + timedelta(days=1)


@seeded
@given(st.sampled_from(CHANGES), st.sampled_from([5, 15, 30]), st.floats(-4 * 3600, 4 * 3600))
def test_a_step_of_minutes_keeps_its_pace_across_a_change(change, step, offset):
    name, day = change
    now = datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(name)).timestamp() + offset

    assert parse_timetable(f"*/{step} * * * *", name).after(now) == (now // (step * 60) + 1) * step * 60


@pytest.mark.parametrize(
    ("schedule", "zone", "words"),
    [
        ("", "", "spec.schedule: needs 5 fields"),
        ("0 0 0 * * *", "", "not 6"),
        ("61 * * * *", "", "spec.schedule: bad minute"),
        ("*/0 * * * *", "", "bad minute"),
        ("0 0 30 2 *", "", "bad day-of-month"),
        ("0 0 L * *", "", "bad day-of-month"),
        ("@reboot", "", "must be one of @yearly"),
        ("@every never", "", "@every needs a duration"),
        ("@every 0s", "", "@every needs a duration"),
        ("@every 999999999h", "", "up to a century"),
        ("1," * 600 + "1 * * * *", "", "longer than 1024"),
        ("CRON_TZ=Mars/Olympus @daily", "", "spec.schedule: 'Mars/Olympus' is not a time zone"),
        ("@daily", "Europe", "spec.timeZone: 'Europe' is not a time zone"),
        ("@daily", "../zones", "spec.timeZone"),
    ],
)
def test_a_fault_is_named(schedule, zone, words):
    with pytest.raises(InvalidApplicationError) as caught:
        parse_timetable(schedule, zone)
    assert words in str(caught.value)


TERMS = ["*", "?", "*/2", "*/99", "0", "1", "2", "7", "29", "31", "1-5", "5-1", "3/2", "feb", "sun", "٣", ""]


@seeded
@given(st.lists(st.lists(st.sampled_from(TERMS), min_size=1, max_size=2), min_size=5, max_size=5))
def test_any_expression_is_refused_or_has_a_next_tick(fields):
    try:
        timetable = parse_timetable(" ".join(map(",".join, fields)), "America/Havana")
    except InvalidApplicationError as error:
        assert error.field == "spec.schedule"
    else:
        assert timetable.after(1.8e9) > 1.8e9
