"""Which exception ended a driver. logs/ has the ends of real runs of Spark 4, with fewer frames."""

import random
import time
from pathlib import Path

import pytest

from ray_operator.model.logs.root_cause import Fault, root_cause, without_shutdown

LOGS = Path(__file__).with_name("logs")
HEAP = "java.lang.OutOfMemoryError: Java heap space"
FORBIDDEN = (
    'pods "account-driver" is forbidden: User "system:serviceaccount:jobs:powerless" cannot get resource'
    ' "pods" in API group "" in the namespace "jobs".'
)
NO_TABLE = (
    "pyspark.errors.exceptions.captured.AnalysisException: [TABLE_OR_VIEW_NOT_FOUND] The table or view"
    " `sales`.`orders` cannot be found. Verify the spelling and correctness of the schema and catalog."
)
REAL = {
    "python-chain": ("ValueError: no rows for 2024-01-01", None, "driver"),
    "missing-table": (NO_TABLE, None, "driver"),
    "no-jdbc-driver": ("java.sql.SQLException: No suitable driver", None, "driver"),
    "driver-heap": (HEAP, Fault.HEAP, "driver"),
    "executor-heap": (HEAP, Fault.HEAP, "executor"),
    "worker-memory": ("MemoryError", Fault.PYTHON_MEMORY, "executor"),
    "forbidden-account": (FORBIDDEN, Fault.FORBIDDEN_ACCOUNT, "driver"),
}

FRAME = "\tat org.example.Job.run(Job.java:1)\n"
MAIN = 'Exception in thread "main" '
ABORTED = (
    "org.apache.spark.SparkException: Job aborted due to stage failure: Task 0 in stage 0.0 failed 4 times, "
    "most recent failure: Lost task 0.3 in stage 0.0 (TID 3) (10.0.0.7 executor 4): "
)
LOST = "ExecutorLostFailure (executor 4 exited caused by one of the running tasks) Reason: \n"


def record(level, text):
    return f"26/01/01 00:00:00 {level} {text}\n"


def python(last_line):
    return (
        f'Traceback (most recent call last):\n  File "/job.py", line 3, in <module>\n    run()\n{last_line}\n'
    )


SURVIVED = (
    record("WARN", f"TaskSetManager: Lost task 0.0 in stage 0.0 (TID 0) (a executor 1): {HEAP}") + FRAME
)
SHUTDOWN = (
    record("INFO", "SparkContext: Invoking stop() from shutdown hook")
    + record("ERROR", "TransportRequestHandler: Error sending result")
    + f"io.netty.channel.StacklessClosedChannelException\n{FRAME}"
    + f'Exception in thread "Thread-3" java.lang.IllegalStateException: closed\n{FRAME}'
)


@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_g12_the_cause_of_a_real_failure_is_found(name, line_end):
    log = (LOGS / f"{name}.log").read_text() + SHUTDOWN

    assert root_cause(log.replace("\n", line_end))[:3] == REAL[name]


@pytest.mark.parametrize("name", REAL)
def test_records_between_the_lines_of_a_stack_trace_change_nothing(name):
    chance, lines = random.Random(name), (LOGS / f"{name}.log").read_text().splitlines(keepends=True)
    for _ in range(50):
        mixed = lines.copy()
        for _ in range(3):
            mixed.insert(
                chance.randrange(len(mixed)), record("INFO", "BlockManagerInfo: Removed broadcast_0")
            )
        assert root_cause("".join(mixed))[:3] == REAL[name]


CASES = {
    "the deepest cause": (
        f"{MAIN}java.lang.RuntimeException: a\n{FRAME}Caused by: java.io.IOException: b\n{FRAME}"
        f"\tSuppressed: java.lang.Error: c\nCaused by: java.net.ConnectException: refused\n{FRAME}",
        ("java.net.ConnectException: refused", None, "driver"),
    ),
    "a class of any name": (
        f"{MAIN}org.example.BadInput: x\n{FRAME}",
        ("org.example.BadInput: x", None, "driver"),
    ),
    "a bug after a task that was retried": (
        SURVIVED + python("KeyError: 'a'"),
        ("KeyError: 'a'", None, "driver"),
    ),
    "a task's own exception": (
        f"{MAIN}{ABORTED}java.lang.ArithmeticException: / by zero\n{FRAME}",
        ("java.lang.ArithmeticException: / by zero", None, "executor"),
    ),
    "an executor that died of its heap": (
        f"{MAIN}{ABORTED}{LOST}The executor with id 4 exited with exit code 52(JVM OOM).\n",
        ("The executor with id 4 exited with exit code 52(JVM OOM).", Fault.HEAP, "executor"),
    ),
    "an executor that was killed": (
        f"{MAIN}{ABORTED}{LOST}The executor with id 4 exited with exit code 137(SIGKILL).\n",
        ("The executor with id 4 exited with exit code 137(SIGKILL).", Fault.EXECUTOR_LOST, "executor"),
    ),
    "a full heap in another thread": (
        f'Exception in thread "dispatcher" {HEAP}\n{FRAME}'
        f"{MAIN}org.apache.spark.SparkException: Job 0 cancelled because SparkContext was shut down\n{FRAME}",
        (HEAP, Fault.HEAP, "driver"),
    ),
    "a wrapped MemoryError": (
        python("MemoryError")
        + "\nDuring handling of the above exception, another exception occurred:\n\n"
        + python("RuntimeError: the step failed"),
        ("MemoryError", Fault.PYTHON_MEMORY, "driver"),
    ),
    "no room for threads, which no heap mends": (
        f"{MAIN}java.lang.OutOfMemoryError: unable to create native thread\n",
        ("java.lang.OutOfMemoryError: unable to create native thread", Fault.THREADS, "driver"),
    ),
    "no room for classes": (
        f"{MAIN}java.lang.OutOfMemoryError: Metaspace\n",
        ("java.lang.OutOfMemoryError: Metaspace", Fault.METASPACE, "driver"),
    ),
    "an array that no heap holds": (
        f"{MAIN}java.lang.OutOfMemoryError: Requested array size exceeds VM limit\n",
        ("java.lang.OutOfMemoryError: Requested array size exceeds VM limit", Fault.ARRAY_SIZE, "driver"),
    ),
    "logged before an exit": (
        record("ERROR", "Job: it failed") + f"java.io.IOException: disk\n{FRAME}",
        ("java.io.IOException: disk", None, "driver"),
    ),
    "a syntax error": (
        '  File "/job.py", line 1\n    x = (\n        ^\nSyntaxError: never closed\n',
        ("SyntaxError: never closed", None, "driver"),
    ),
    "no main class": (
        "Error: Failed to load class a.B.\n",
        ("Error: Failed to load class a.B.", Fault.MAIN_CLASS, "driver"),
    ),
    "no main file": (
        "python3: can't open file '/job.py'\n",
        ("python3: can't open file '/job.py'", Fault.MAIN_FILE, "driver"),
    ),
}


@pytest.mark.parametrize(("log", "expected"), CASES.values(), ids=CASES)
def test_g12_the_root_is_found_before_the_shutdown(log, expected):
    assert root_cause(log + SHUTDOWN)[:3] == expected


@pytest.mark.parametrize(
    "log",
    [
        "",
        SHUTDOWN,
        SURVIVED,
        record("WARN", "Client: retrying") + f"java.io.IOException: reset\n{FRAME}",
        record("ERROR", "Job: once")
        + f"{HEAP}\n{FRAME}"
        + record("INFO", "DAGScheduler: Job 7 finished: count"),
        record("WARN", "TaskSetManager: Lost task 0.0: " + python("MemoryError")),
    ],
)
def test_g12_what_the_driver_survived_is_no_cause(log):
    assert root_cause(log) is None


GOT_JOB = record("INFO", "DAGScheduler: Got job 7 (count at job.py:9) with 2 output partitions")
JOB_FINISHED = record("INFO", "DAGScheduler: Job 7 finished: count at job.py:9, took 31.5 ms")
GAVE_UP = "data quality check failed: 12 null ids; exiting\n"
WORK = {
    "one whole job": GOT_JOB + JOB_FINISHED,
    "a job in JSON": "".join(
        f'{{"ts":"2026-01-01T00:00:00.000Z","level":"INFO","msg":"{text}","logger":"DAGScheduler"}}\n'
        for text in ("Got job 7 (count)", "Job 7 finished: count")
    ),
    "many jobs": JOB_FINISHED * 200,
    "its own records": record("INFO", "job: wrote a batch") * 200,
    "Python's default records": "INFO:root:wrote a batch\n" * 200,
}


@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
@pytest.mark.parametrize(
    "handled",
    [
        record("WARN", "job: falling back") + python("MemoryError"),
        python("KeyError: 'optional'"),
        record("ERROR", "Job: once") + f"{HEAP}\n{FRAME}",
        f'Exception in thread "pool-1" {HEAP}\n{FRAME}',
    ],
    ids=range(4),
)
def test_g12_an_exception_that_more_work_follows_is_no_cause(handled, work):
    assert root_cause(handled + work + GAVE_UP + SHUTDOWN) is None
    later = record("ERROR", "Job: it failed") + f"java.io.IOException: disk\n{FRAME}"
    assert root_cause(handled + work + later + SHUTDOWN).exception == "java.io.IOException: disk"


@pytest.mark.parametrize(
    "dying",
    [
        JOB_FINISHED,
        record("INFO", "BlockManagerInfo: Removed broadcast_0") * 200,
        record("INFO", "job: closing a connection") * 5,
        SHUTDOWN + record("INFO", "job: closing a connection") * 200,
    ],
    ids=range(4),
)
def test_g12_what_a_dying_driver_logs_is_not_more_work(dying):
    assert root_cause(GOT_JOB + python("MemoryError") + dying).fault is Fault.PYTHON_MEMORY


@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
def test_g12_no_work_of_other_threads_mends_the_death_of_main(work):
    assert root_cause(f"{MAIN}{HEAP}\n{FRAME}{work}").fault is Fault.HEAP


def test_the_last_words_are_not_those_of_the_shutdown():
    stopping = record("INFO", "SparkContext: Invoking stop() from shutdown hook") * 20
    assert without_shutdown(JOB_FINISHED + GAVE_UP + stopping) == JOB_FINISHED + GAVE_UP
    assert without_shutdown(stopping + GAVE_UP) == GAVE_UP


def test_the_frames_are_those_nearest_to_the_exception():
    assert root_cause(python("KeyError: 1") + SHUTDOWN).lines == tuple(python("KeyError: 1").splitlines()[1:])
    assert root_cause(f"{MAIN}{HEAP}\n{FRAME * 50}").lines == (MAIN + HEAP, *[FRAME.rstrip()] * 9)


def cost(unit):
    log = unit * (256 * 1024 // len(unit))
    began = time.thread_time()
    root_cause(log)
    return time.thread_time() - began


@pytest.mark.parametrize(
    "unit",
    [
        "a.",
        "a." + "Error" * 398 + " x\n",
        "python" * 333 + "\n",
        "a.Error: " + "most recent failure: Lost task " * 60 + "\n",
        "a.Error\n\tat a\n" + record("INFO", "DAGScheduler: Job 1 finished"),
    ],
    ids=range(5),
)
def test_g8_no_log_is_much_dearer_than_one_of_short_lines(unit):
    # A ratio of CPU times, which holds on a slow or busy machine too.
    assert cost(unit) < 15 * cost("a plain line\n")
