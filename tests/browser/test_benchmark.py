"""The console's benchmark at a tiny size. Its times are not judged here."""

import subprocess
import sys

from benchmarks.results import load_merged


def test_the_benchmark_measures_the_first_page_and_changes(tmp_path):
    options = ["--preset", "tiny", "--only", "console", "--output", tmp_path]
    done = subprocess.run([sys.executable, "-m", "benchmarks", *options], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    figures = load_merged([tmp_path / "results.json"])["console"].figures
    assert len(figures) == 7 and all(each.value > 0 for each in figures)
