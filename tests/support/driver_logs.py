"""Short logs of drivers that failed."""

WORKER_OUT_OF_MEMORY = """\
Traceback (most recent call last):
  File "/jobs/job.py", line 9, in <module>
    frame.collect()
pyspark.errors.exceptions.captured.PythonException:
  An exception was thrown from the Python worker. Please see the stack trace below.
Traceback (most recent call last):
  File "/jobs/job.py", line 5, in load
    return bytearray(2**40)
MemoryError
"""
