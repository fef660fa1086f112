"""SparkConnect: a server that is kept running. Pure: no I/O, no clock."""
