"""What counts as a secret, and that no text or spec makes hiding it dear."""

import random
import time

import pytest

from ray_operator.model.phrases import find_phrases
from ray_operator.model.redaction import redacted

LONGEST_LOG = 256 * 1024


@pytest.mark.parametrize(
    "line",
    [
        "password: *",
        "db.passwd = *",
        "run --password * --verbose",
        "run --db-password=* --verbose",
        "fs.gs.encryption.key=*",
        "https://maps/api?key=*",
        "SSH_KEY: *",
        "Map(accessKeyId -> * )",
        "Map(token->* )",
        "https://*@git/repository",
        "Authorization: bearer *",
        "x" * 100 + ".password." + "y" * 100 + "=*",
    ],
)
def test_a_labelled_value_is_hidden_and_nothing_else(line):
    assert redacted(line.replace("*", "s3c"), {}) == line.replace("*", "[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "BadCredentialsException: password: s3cret",
        "run --password 'a s3cret'",
        'token=a,password="b s3cret"',
        "postgresql://me:p@s3cret@db/sales",
        "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\ns3cret",
    ],
)
def test_no_part_of_a_value_is_left(text):
    assert "s3cret" not in redacted(text, {})


@pytest.mark.parametrize(
    "line",
    [
        "KeyError: 'customer'",
        "duplicate key: 17 in reduceByKey, stage 3",
        "abfss://sales@lake.dfs.core.windows.net/2024",
        "the token has expired",
        "no node tolerates dedicated",
    ],
)
def test_what_explains_a_failure_stays(line):
    assert redacted(line, {"tolerations": [{"key": "dedicated"}]}) == line


@pytest.mark.parametrize(
    "spec",
    [
        {"arguments": ["--user", "me", "--password", "hunter2"]},
        {"hadoopConf": {"fs.s3a.encryption.key": "hunter2"}},
        {"driver": {"env": [{"name": "KEY", "value": "first line\n  hunter2\n"}]}},
        {"sparkConf": {"a.token": "hunt", "b.token": "nter2", "c.token": "redacted"}},
    ],
)
def test_the_specs_secrets_are_hidden_wherever_they_stand(spec):
    assert redacted("me with hunter2!", spec) == "me with [redacted]!"


def test_phrases_are_found_as_by_a_search_for_each():
    chance = random.Random(1)

    def word(longest):
        return "".join(chance.choices("ab大", k=chance.randint(1, longest)))

    for _ in range(500):
        text, phrases = word(40), [word(5) for _ in range(6)]
        expected = [
            (end - max(lengths), end)
            for end in range(len(text) + 1)
            if (lengths := [len(each) for each in phrases if text[:end].endswith(each)])
        ]
        assert list(find_phrases(text, phrases)) == expected, (text, phrases)


def nested(depth):
    return {"value": nested(depth - 1)} if depth else {}


def conf(values):
    return {f"{number}token": value for number, value in enumerate(values)}


UNITS = ("-", "--a", "--token", "token", "token=", "token='", 'token="a', "token ", "://a", "basic ", "a.")
COSTLY = {
    **{unit: (unit, dict) for unit in UNITS},
    "unfinished keys": ("-----BEGIN PRIVATE KEY-----", dict),
    "many secrets": ("a", lambda: conf(f"aa{number}a" for number in range(12_000))),
    "secrets within secrets": ("a", lambda: conf("a" * length for length in range(4, 700))),
    "a near miss everywhere": ("a", lambda: conf(["aaaa", "a" * 100_000 + "b"])),
    "secrets within the mark": ("token=a ", lambda: conf(["[red", "reda", "acte", "ted]", "dact"])),
    "nested values": ("a", lambda: nested(31)),
}


def cost(unit, spec):
    text = unit * (LONGEST_LOG // len(unit))
    began = time.thread_time()
    assert len(redacted(text, spec)) < 3 * len(text)
    return time.thread_time() - began


@pytest.fixture(scope="module")
def plain_cost():
    return cost("a plain log ", conf(["hunter2"]))


@pytest.mark.parametrize(("unit", "spec"), COSTLY.values(), ids=COSTLY)
def test_g8_no_text_or_spec_is_much_dearer_than_a_plain_log(unit, spec, plain_cost):
    # A ratio of CPU times, which holds on a slow or busy machine too.
    assert cost(unit, spec()) < 15 * plain_cost
