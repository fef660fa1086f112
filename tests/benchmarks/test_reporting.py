"""Verdicts, options and the published page, none of which needs a cluster."""

import shutil
from pathlib import Path

import pytest
import uvloop

from benchmarks import runner
from benchmarks.command import main
from benchmarks.publish import PAGES, PUBLISHED, publish
from benchmarks.report import figures_table, relative
from benchmarks.results import Baseline, BenchmarkError, Figure, Result, Target, load_merged, percentile, save
from benchmarks.sizes import TINY
from benchmarks.stage import Plan


@pytest.mark.parametrize(
    ("value", "target", "verdict"),
    [
        (20, Target("at least", 2), "held"),
        (19, Target("at least", 2), "missed"),
        (13, Target("at most", 1.3), "held"),
        (14, Target("at most", 1.3), "missed"),
        (14, Target("under", 5, "excess"), "held"),
        (15, Target("under", 5, "excess"), "missed"),
        (1, Target("at most", 0, "value"), "missed"),
        (1, None, ""),
    ],
)
def test_a_figure_is_judged_against_its_baseline(value, target, verdict):
    assert Figure("figure", value, "s", Baseline("baseline", 10), target).verdict == verdict


def test_percentiles_are_measured_values():
    assert [percentile(range(200, 0, -1), percent) for percent in (50, 99, 100)] == [100, 198, 200]
    assert percentile([7], 99) == 7


@pytest.fixture
def pages(tmp_path):
    return [Path(shutil.copy(page, tmp_path)) for page in PAGES]


def text_of(pages):
    return "".join(page.read_text() for page in pages)


def test_publishing_merges_partial_runs_and_keeps_the_prose(tmp_path, pages):
    def run(name, **results):
        save(results, tmp_path / name)
        return tmp_path / name

    def result(text, machine, error=""):
        return Result("make bench", machine, {}, figures=[Figure(text, 1234.5, "s")], error=error)

    published = tmp_path / "published.json"
    publish([run("a", idle=result("old idle", "one"), burst=result("good burst", "one"))], pages, published)
    publish(
        [run("b", idle=result("new idle", "two"), burst=result("bad burst", "two", "x"))], pages, published
    )

    text = text_of(pages)
    assert "| `idle` | new idle | 1,234 s |" in text
    assert "good burst" in text
    assert "old idle" not in text
    assert "bad burst" not in text
    assert "- `idle`: `make bench` on two." in text
    assert "## Sizing" in text


def test_the_pages_show_each_published_scenario_once(tmp_path, pages):
    publish([PUBLISHED], pages, tmp_path / "published.json")

    assert text_of(pages) == text_of(PAGES)
    for name, result in load_merged([PUBLISHED]).items():
        first_row = (
            "| Memory at rest (MiB) |" if name == "peers" else f"| `{name}` | {result.figures[0].name} |"
        )
        assert text_of(pages).count(first_row) == 1


def test_targets_and_verdicts_reach_the_terminal_and_not_the_docs(tmp_path, pages):
    figure = Figure("rate", 19, "a second", Baseline("theirs", 10), Target("at least", 2))
    results = {"burst": Result("make bench", "one", {}, figures=[figure])}
    save(results, tmp_path / "results.json")

    publish([tmp_path / "results.json"], pages, tmp_path / "published.json")

    assert "| `burst` | rate | 19 a second (1.9 times) | theirs: 10 a second |\n" in text_of(pages)
    printed = [str(cell) for column in figures_table(results).columns for cell in column.cells]
    assert printed[-2:] == ["at least 2 times", "missed"]


def test_a_target_for_the_value_leaves_the_ratio_alone():
    figure = Figure("memory", 600, "MiB", Baseline("packed", 300), Target("under", 1000, "value"))

    assert (relative(figure), figure.verdict) == ("2 times", "held")


def test_a_page_that_lost_a_block_is_refused(tmp_path, pages):
    with pytest.raises(BenchmarkError, match="no page has the block"):
        publish([PUBLISHED], pages[:1], tmp_path / "published.json")


def test_a_file_of_something_else_is_refused(tmp_path):
    (tmp_path / "other.json").write_text("[]")
    with pytest.raises(BenchmarkError, match=r"other\.json holds no benchmark results"):
        load_merged([tmp_path / "other.json"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--only=brust"], "'brust' is not one of"),
        (["--burst-applications=0"], "--burst-applications: invalid positive_number"),
        (["--setting=shard=2"], "'shard' is not one of"),
        (["--setting=shards=0"], "bad setting --shards"),
        (["--operator-command=true"], "go together"),
        (["--operator-command=no-such-operator", "--operator-crds=examples"], "there is no program"),
        (["--operator-command=true", "--operator-crds=examples"], "does not define SparkApplication"),
    ],
)
def test_a_bad_option_is_named_before_anything_starts(arguments, message, capsys):
    with pytest.raises(SystemExit):
        main(arguments)
    assert message in capsys.readouterr().err


@pytest.mark.server
def test_a_failing_scenario_loses_only_its_own_figures(monkeypatch):
    planes = []

    async def fails(stage):
        planes.append(stage.plane.server)
        raise BenchmarkError("it broke")

    async def works(stage):
        planes.append(stage.plane.server)
        stage.report("figure", 1, "")

    for scenario in (fails, works):
        monkeypatch.setitem(runner.SCENARIOS, scenario.__name__, runner.Scenario(scenario, "", True))
    saved = []
    plan = Plan(TINY, ("fails", "works"))
    results = uvloop.run(runner.run(plan, "pytest", lambda results: saved.append(list(results))))

    assert saved == [["fails"], ["fails", "works"]]
    assert results["fails"].error == "it broke"
    assert (results["works"].error, len(results["works"].figures)) == ("", 1)
    assert len(set(planes)) == 2
