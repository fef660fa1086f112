"""Finds, in the end of a driver's log, the exception that ended it.

The last lines are seldom the cause: Spark goes on to log its shutdown, often with more stack traces. Users
choose the text, so every pattern here reads a bounded part of one line.
"""

import re
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from itertools import takewhile
from typing import Literal, NamedTuple

# Enough for a few stack traces and the shutdown that follows them.
LINES_TO_SEARCH = 1000


class Fault(StrEnum):
    """What an exception shows, where that decides what to change. Status stores these."""

    HEAP = "Heap"
    PYTHON_MEMORY = "PythonMemory"
    # The JVM calls these OutOfMemoryError too, but a larger pod mends none of them.
    METASPACE = "Metaspace"
    THREADS = "Threads"
    ARRAY_SIZE = "ArraySize"
    FORBIDDEN_ACCOUNT = "ForbiddenAccount"
    # Spark gave up because executors died. Their pods say why.
    EXECUTOR_LOST = "ExecutorLost"
    # Something else stopped Spark, and the log does not say what.
    STOPPED_CONTEXT = "StoppedContext"
    MAIN_CLASS = "MainClass"
    MAIN_FILE = "MainFile"


class RootCause(NamedTuple):
    # One line, neither cut nor redacted.
    exception: str
    fault: Fault | None = None
    # Where it was raised.
    role: Literal["driver", "executor"] = "driver"
    # The exception with the nearest frames of its stack trace.
    lines: tuple[str, ...] = ()


class _Raised(NamedTuple):
    text: str
    line_number: int
    # Python prints the frames first, and Java afterwards.
    after_frames: bool


class _Weight(IntEnum):
    """How likely it is that a stack trace is what ended the driver."""

    SURVIVED = 0
    LOGGED = 1
    UNCAUGHT = 2


@dataclass(slots=True)
class _Trace:
    weight: _Weight
    # From the outermost to the root, or for Python in the order printed.
    exceptions: list[_Raised] = field(default_factory=list)
    in_task: bool = False
    # A task of a local master runs in the driver.
    local: bool = False
    # The JVM reported that its main thread died. Python's output does not show whether an error was fatal.
    fatal: bool = False
    # `_Reader.progress` at its last exception.
    progress: int = 0


_HEAD_LENGTH = 2000
_EXCERPT_LINES = 10
_CLASS = r"(?:[\w$]++\.)++[\w$]*?(?:Exception|Error|Throwable|Failure)[\w$]*+(?=:|\s*$)"
# Only a class's name gives away a stack trace that nothing introduces.
_JAVA = re.compile(
    r'(?:(?P<cause>Caused by: |: )|Exception in thread "(?P<thread>[^"]*+)" )(?=[\w$.]++(?::|$))'
    rf"|(?={_CLASS})"
)
_PYTHON = re.compile(r"[A-Za-z_][\w.<>]*+(?::|\s*$)")
_PYTHON_FRAME = re.compile(r' {2,4}File "[^"]*+", line \d')
_TRACEBACK = "Traceback (most recent call last):"
# What leads from one Python traceback to the next of the same failure.
_LINKS = (
    "The above exception was the direct",
    "During handling of the above",
    "An exception was thrown from",
)
_RECORD = re.compile(r"[\d\[{].{0,80}?\b(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)\b")
_SHUTDOWN = re.compile(r"Invoking stop\(\) from shutdown hook|Shutdown hook called|is stopping with exitCode")
_JOB = re.compile(r'(?:DAGScheduler: |"msg": ?")(?:Got job (?P<began>\d+)|Job (?P<finished>\d+) finished)')
_ROUTINE = re.compile(r"(?:[\d\[{].{0,80}?\b)?(?:INFO|DEBUG)\b")
# Spark's and its libraries' log records name a class. They continue while a driver dies, so are no progress.
_NAMES_A_CLASS = re.compile(r".{0,120}?(?:[a-z][A-Z]|[A-Z]{2}[a-z])")
# After this many lines of progress, a trace counts as survived. Cleanup and running jobs print fewer.
_SURVIVED_AFTER_LINES = 20
# How the launchers of Spark, Java, Python and R give up, with no stack trace.
_LAUNCHER_ERROR = re.compile(
    r"Error: (?:Failed to load|Could not find or load|No main class)|Error in .* :"
    r"|\S*python[\d.]*: can't open file|Terminating due to java\.lang\.OutOfMemoryError"
    r"|The executor with id \S+ exited with exit code|Unrecognized (?:VM )?option"
)
_IN_TASK = re.compile(r"Lost task |Executor\$TaskRunner|thrown from the Python worker|The executor with id ")
# Spark's message for a job that it gave up ends with the last task's own exception.
_OF_LAST_TASK = re.compile(r"most recent failure: Lost task [^(]*+\(TID \d+\) \([^)]*+\): ")
# Exceptions that result from an earlier failure and say nothing about it.
_STOPPED = r"SparkContext (?:was|has been) shut ?down|stopped SparkContext"
_CONSEQUENCE = re.compile(
    rf"{_STOPPED}|SparkUserAppException|Py4JNetworkError|Py4JError: An error|RejectedExecutionException"
    r"|RpcEnvStoppedException|InterruptedException|Could not find CoarseGrainedScheduler"
)
_JVM_MEMORY = r"^(?:Terminating due to )?java\.lang\.OutOfMemoryError: "
_FAULTS = {
    Fault.HEAP: re.compile(
        rf"{_JVM_MEMORY}(?:Java heap space|GC overhead|Direct buffer|Cannot reserve|Not enough memory)"
        r"|^[\w.]*SparkOutOfMemoryError|Not enough memory to build and broadcast"
        r"|^The executor with id \S+ exited with exit code 52\b"
    ),
    Fault.PYTHON_MEMORY: re.compile(r"^(?:[\w.]*\._?(?:Array|Arrow))?MemoryError\b"),
    Fault.METASPACE: re.compile(rf"{_JVM_MEMORY}(?:Metaspace|Compressed class space)"),
    Fault.THREADS: re.compile(rf"{_JVM_MEMORY}[Uu]nable to create (?:new )?native thread"),
    Fault.ARRAY_SIZE: re.compile(
        rf"{_JVM_MEMORY}(?:Requested array size|Required (?:array )?(?:length|size))"
    ),
    Fault.FORBIDDEN_ACCOUNT: re.compile(r'is forbidden: User \\?"system:serviceaccount:'),
    Fault.EXECUTOR_LOST: re.compile(
        r"^ExecutorLostFailure|^The executor with id |Max number of executor failures|FetchFailedException"
        r"|has failed the maximum allowable number of times"
    ),
    Fault.MAIN_CLASS: re.compile(r"^Error: (?:Failed to load (?:main )?class|No main class)"),
    Fault.MAIN_FILE: re.compile(r"^\S*python[\d.]*: can't open file"),
    Fault.STOPPED_CONTEXT: re.compile(_STOPPED),
}
# Kubernetes' client puts the request before the server's answer, and repeats the answer field by field.
_ANSWER = re.compile(r"Message: (?:Forbidden!.*?\. (?=\S+ (?:\"[^\"]*\" )?is forbidden))?")
_ANSWER_AGAIN = " Received status: "


def root_cause(log: str) -> RootCause | None:
    """Python's last line, or Java's deepest cause, of the failure that the driver did not survive."""
    lines = log.split("\n")
    traces = _Reader().read(lines)
    if not traces:
        return None
    trace = max(reversed(traces), key=lambda each: (_is_cause(each), each.weight))
    fault, (exception, at, after_frames) = _fault_in(trace)
    if fault is Fault.FORBIDDEN_ACCOUNT and (answer := _ANSWER.search(exception[:_HEAD_LENGTH])):
        exception = exception[answer.end() :]
    role: Literal["driver", "executor"] = "executor" if trace.in_task and not trace.local else "driver"
    if after_frames:
        nearest = [*takewhile(_is_frame, reversed(lines[max(at + 1 - _EXCERPT_LINES, 0) : at]))]
        excerpt = (*reversed(nearest), lines[at])
    else:
        excerpt = (lines[at], *takewhile(_is_frame, lines[at + 1 : at + _EXCERPT_LINES]))
    return RootCause(exception.partition(_ANSWER_AGAIN)[0].strip(), fault, role, excerpt)


def without_shutdown(log: str) -> str:
    """Drops the routine records of Spark's shutdown, which would push out the program's last output."""
    lines = log.split("\n")
    at = next((n for n, line in enumerate(lines) if _SHUTDOWN.search(line[:_HEAD_LENGTH])), len(lines))
    rest = (line for line in lines[at:] if not (_ROUTINE.match(line) and _NAMES_A_CLASS.match(line)))
    return "\n".join((*lines[:at], *rest))


def _is_frame(line: str) -> bool:
    return line[:1].isspace()


def _is_cause(trace: _Trace) -> bool:
    return not _CONSEQUENCE.search(_fault_in(trace)[1].text[:_HEAD_LENGTH])


def _fault_in(trace: _Trace) -> tuple[Fault | None, _Raised]:
    """The first known fault anywhere in the chain, since a program may wrap one. Else the root exception."""
    found = (
        (fault, raised)
        for fault, pattern in _FAULTS.items()
        for raised in reversed(trace.exceptions)
        if pattern.search(raised.text[:_HEAD_LENGTH])
    )
    return next(found, (None, trace.exceptions[-1]))


class _Reader:
    """Groups lines into stack traces. Spark's own records may fall between the lines of Python's."""

    def __init__(self) -> None:
        self.traces = [_Trace(_Weight.SURVIVED)]
        # The weight of the preceding log record, which a trace that starts now inherits.
        self.logged_as: _Weight | None = None
        self.stopping = False
        self.in_python_frames = False
        self.linked = False
        # The lines since the last exception can only be more of its message.
        self.in_message = False
        self.line_number = self.progress = 0
        # Line numbers: each job's start, the last job's finish, and the latest start of a finished job.
        self.job_starts: dict[str, int] = {}
        self.job_finished_at = self.whole_job_from = 0

    def read(self, lines: list[str]) -> list[_Trace]:
        """The traces that may have ended the driver."""
        for number, line in enumerate(lines):
            self.line_number = number
            if line.strip():
                self._take(line.rstrip())
        return [each for each in self.traces if each.exceptions and not self._survived(each)]

    def _survived(self, trace: _Trace) -> bool:
        """Whether the program went on working after this trace."""
        if trace.fatal:
            return False
        # A job of another thread may still finish while the program dies.
        worked_at = self.whole_job_from if trace.weight is _Weight.UNCAUGHT else self.job_finished_at
        return (
            trace.weight is _Weight.SURVIVED
            or trace.exceptions[-1].line_number < worked_at
            or self.progress - trace.progress >= _SURVIVED_AFTER_LINES
        )

    def _take(self, line: str) -> None:
        head = line[:_HEAD_LENGTH]
        if not self.stopping and _ROUTINE.match(head) and not _NAMES_A_CLASS.match(head):
            self.progress += 1
        if record := _RECORD.match(head):
            self._take_record(line, record[1])
            return
        if line == _TRACEBACK or (_PYTHON_FRAME.match(head) and not self.in_python_frames):
            if not self.linked:
                self._begin(_Weight.UNCAUGHT)
            self.in_python_frames, self.linked = True, False
        elif head.lstrip().startswith(_LINKS):
            self.linked = True
        elif line[0].isspace():
            self.in_message &= not head.startswith("\tat ")
        elif self.in_python_frames and _PYTHON.match(head):
            self._add(line)
        elif java := _JAVA.match(head):
            self._take_java(line[java.end() :], java)
        elif _LAUNCHER_ERROR.match(head):
            if not self.in_message:
                self._begin(_Weight.SURVIVED if head.startswith("The executor") else _Weight.UNCAUGHT)
            self._add(line)
        trace = self.traces[-1]
        trace.in_task |= bool(_IN_TASK.search(head))
        trace.local |= " executor driver): " in head
        self.logged_as = None

    def _take_record(self, line: str, level: str) -> None:
        self.stopping |= bool(_SHUTDOWN.search(line[:_HEAD_LENGTH]))
        serious = level in ("ERROR", "FATAL", "CRITICAL") and not self.stopping
        self.logged_as = _Weight.LOGGED if serious else _Weight.SURVIVED
        self.in_message = False
        if job := _JOB.search(line[:_HEAD_LENGTH]):
            self._take_job(job)
        # A record may quote a task's failure, whose lines then follow.
        interrupts = self.in_python_frames and self.traces[-1].weight is _Weight.UNCAUGHT
        if line.endswith(_TRACEBACK) or ("Lost task " in line[:_HEAD_LENGTH] and not interrupts):
            self._begin(_Weight.SURVIVED)
            self.in_python_frames = line.endswith(_TRACEBACK)

    def _take_job(self, job: re.Match[str]) -> None:
        if job["began"]:
            self.job_starts[job["began"]] = self.line_number
            return
        self.progress += 1
        self.job_finished_at = self.line_number
        self.whole_job_from = max(self.whole_job_from, self.job_starts.get(job["finished"], 0))

    def _take_java(self, exception: str, java: re.Match[str]) -> None:
        if java["thread"] == "main":
            self._begin(_Weight.UNCAUGHT)
            self.traces[-1].fatal = True
        elif java["thread"] is not None:
            self._begin(_Weight.SURVIVED if self.stopping else _Weight.LOGGED)
        elif not (java["cause"] or self.in_message):
            # With no record before it, the program printed it.
            self._begin(_Weight.LOGGED if self.logged_as is None else self.logged_as)
        self._add(exception)

    def _begin(self, weight: _Weight) -> None:
        self.traces.append(_Trace(weight))
        self.in_python_frames = self.linked = False

    def _add(self, exception: str) -> None:
        if task := _OF_LAST_TASK.search(exception[:_HEAD_LENGTH]):
            exception = exception[task.end() :]
        self.traces[-1].exceptions.append(_Raised(exception, self.line_number, self.in_python_frames))
        self.traces[-1].progress = self.progress
        self.in_python_frames = exception.endswith(_TRACEBACK)
        self.in_message = True
