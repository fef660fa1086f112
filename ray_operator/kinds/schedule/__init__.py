"""When a ScheduledSparkApplication starts and deletes its runs. Pure: no I/O and no clock."""
