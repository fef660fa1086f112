"""Properties that Spark still reads under an old name, where the new one is unset."""

from ray_operator.spark.conf.properties import Conf

# The ones that the builder also reads, or gives a default.
_READ_HERE = {
    "spark.yarn.driver.memoryOverhead": "spark.driver.memoryOverhead",
    "spark.yarn.executor.memoryOverhead": "spark.executor.memoryOverhead",
    "spark.unsafe.offHeap": "spark.memory.offHeap.enabled",
    "spark.yarn.max.executor.failures": "spark.executor.maxNumFailures",
    "spark.yarn.executor.failuresValidityInterval": "spark.executor.failuresValidityInterval",
}
NEW_NAMES = _READ_HERE | {
    f"spark.{old}": f"spark.{new}"
    for old, new in {
        "executor.logs.rolling.size.maxBytes": "executor.logs.rolling.maxSize",
        "files.userClassPathFirst": "executor.userClassPathFirst",
        "io.compression.lz4.block.size": "io.compression.lz4.blockSize",
        "io.compression.snappy.block.size": "io.compression.snappy.blockSize",
        "kryoserializer.buffer.max.mb": "kryoserializer.buffer.max",
        "maxRemoteBlockSizeFetchToMem": "network.maxRemoteBlockSizeFetchToMem",
        "reducer.maxMbInFlight": "reducer.maxSizeInFlight",
        "reducer.maxReqSizeShuffleToMem": "network.maxRemoteBlockSizeFetchToMem",
        "scheduler.listenerbus.eventqueue.size": "scheduler.listenerbus.eventqueue.capacity",
        "shuffle.file.buffer.kb": "shuffle.file.buffer",
        "sql.kafkaConsumerCache.capacity": "kafka.consumer.cache.capacity",
        "streaming.minRememberDuration": "streaming.fileStream.minRememberDuration",
        "yarn.access.hadoopFileSystems": "kerberos.access.hadoopFileSystems",
        "yarn.access.namenodes": "kerberos.access.hadoopFileSystems",
        "yarn.kerberos.relogin.period": "kerberos.relogin.period",
        "yarn.keytab": "kerberos.keytab",
        "yarn.principal": "kerberos.principal",
    }.items()
}


def read_old_names(conf: Conf) -> None:
    for old, new in _READ_HERE.items():
        if old in conf and new not in conf:
            conf.set(new, conf.get(old), *conf.origin(old))
