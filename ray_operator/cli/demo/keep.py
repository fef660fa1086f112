"""`demo --keep`: the sandbox stays up, with a console on it, until it is interrupted."""

import asyncio
import shlex
from contextlib import suppress

from ray_operator.cli.demo.display import Display
from ray_operator.console.server import serving
from ray_operator.sandbox.control_plane import ControlPlane
from ray_operator.sandbox.operator_process import OperatorProcess
from ray_operator.sandbox.simulator.process import Simulator


def keep_up(
    control_plane: ControlPlane, operator: OperatorProcess, simulator: Simulator, display: Display
) -> None:
    async def serve() -> None:
        port = int(str(operator.settings["http_port"]))
        async with serving(kubeconfig=control_plane.kubeconfig, operator_port=port) as addresses:
            display.say("The sandbox stays up until Ctrl-C. To use it from another terminal:")
            display.say(f"  export KUBECONFIG={shlex.quote(str(control_plane.kubeconfig))}")
            display.say("  ray-operator list -A --problems")
            display.say(f"The console is at {addresses.to_print}", "green")
            while True:
                for check in (control_plane.check, operator.check, simulator.check):
                    check()
                await asyncio.sleep(1)

    # Here Ctrl-C is the ordinary way to end.
    with suppress(KeyboardInterrupt):
        asyncio.run(serve())
