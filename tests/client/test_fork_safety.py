"""Airflow and Celery fork after the module that made a client has been imported."""

import subprocess
import sys

from tests.support.applications import spark_application

SCRIPT = """
import gc, os, sys
from ray_operator import Client
from ray_operator import ClientError

spark = Client(sys.argv[1], kubeconfig=sys.argv[2])
changes = spark.watch("job")
next(changes)
for uses_it in (True, False):
    if not (child := os.fork()):
        if uses_it:
            spark.suspend("job")
            try:
                next(changes)
            except ClientError as error:
                print(error)
            spark.close()
        gc.collect()
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0
print(next(changes).type, spark.get("job").manifest["spec"]["suspend"])
"""


def test_a_client_works_in_a_forked_child_and_goes_on_in_the_parent(control_plane, kube, namespace):
    kube.create(spark_application("job", namespace))

    command = [sys.executable, "-c", SCRIPT, namespace, control_plane.kubeconfig]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)

    assert done.stdout == "this watch or log was begun before a fork; begin it again\nMODIFIED True\n", done
    assert "Unclosed" not in done.stderr
