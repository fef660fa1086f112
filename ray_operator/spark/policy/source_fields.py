"""Finds the field of a spec that gave a pod its size or an image, for an error to name."""

from collections.abc import Iterator
from decimal import Decimal

from ray_operator.model.errors import InvalidApplicationError
from ray_operator.model.kinds import Manifest
from ray_operator.model.quantities import is_quantity, quantity_value
from ray_operator.model.spec.parse import field_path
from ray_operator.spark.conf.properties import K8S, Conf, Origin
from ray_operator.spark.pods import from_conf
from ray_operator.spark.pods.pod import amounts_in, spark_container
from ray_operator.spark.submission import Role

_Share = tuple[Decimal | int, Origin]


def amount_in(
    holder: Manifest, name: str, role: Role, sections: tuple[str, ...] = ("requests", "limits")
) -> Decimal:
    """The largest in these sections of a container's or a pod's resources."""
    most = Decimal(0)
    for section in sections:
        text = amounts_in(holder, "resources", section).get(name, "0")
        if not is_quantity(text):
            # The API server accepts forms that we cannot parse, and they must not slip past a limit.
            cause = f"has an amount of {name} that a limit cannot judge; write it like 2, 500m or 1Gi"
            raise InvalidApplicationError(field_path(role), cause)
        most = max(most, quantity_value(text))
    return most


class Written:
    """One role's fields. If none of them gave the value, the answer is the role itself."""

    def __init__(self, spec: Manifest, role: Role, pod: Manifest, conf: Conf) -> None:
        self.spec, self.role, self.pod, self.conf = spec, role, pod["spec"], conf
        self.fields: Manifest = spec.get(role) or {}
        self.spark = spark_container(pod, role)
        self.containers: list[Manifest] = [*self.pod.get("initContainers", ()), *self.pod["containers"]]

    def largest(self, name: str, taken: int) -> Origin:
        """The field that gives the pod most of a resource. Spark uses at least `taken`."""
        role, template = self.role, (self.role, "template", "spec")
        shares = list(self._of_memory(taken) if name == "memory" else self._of_cpu(taken))
        others = (each for each in self.containers if each is not self.spark)
        shares += ((amount_in(each, name, role), self._place(each, "resources")) for each in others)
        shares.append((amount_in(self.pod, name, role), (*template, "resources")))
        shares.append(
            (amount_in({"resources": self.pod}, name, role, ("overhead",)), (*template, "overhead"))
        )
        amount, field = max(shares, key=lambda each: each[0])
        return field if amount else (role,)

    def image_of(self, container: Manifest) -> Origin:
        if container is self.spark:
            if (origin := self.conf.origin(f"{K8S}{self.role}.container.image")) != (self.role, "image"):
                return origin
            if self.fields.get("image") or self.spec.get("image"):
                return origin if self.fields.get("image") else ("image",)
        return self._place(container, "image")

    def _of_memory(self, taken: int) -> Iterator[_Share]:
        conf, role, size = self.conf, self.role, amount_in(self.spark, "memory", self.role)
        # Either of these sets the container's whole memory, so a smaller heap would not help.
        if size >= taken and self.fields.get("memoryLimit"):
            yield size, (role, "memoryLimit")
        elif size >= taken and size != from_conf.memory_mebibytes(conf, role) << 20:
            yield size, self._place(self.spark, "resources")
        else:
            parts = self._memory_parts()
            yield from ((part << 20, conf.origin(key)) for part, key in parts if conf.was_given(key))

    def _memory_parts(self) -> Iterator[tuple[int, str]]:
        conf, own = self.conf, f"spark.{self.role}."
        heap, overhead = (
            from_conf.heap_mebibytes(conf, self.role),
            from_conf.overhead_mebibytes(conf, self.role),
        )
        yield heap, f"{own}memory"
        if conf.was_given(f"{own}memoryOverhead"):
            yield overhead, f"{own}memoryOverhead"
        elif overhead == conf.mebibytes(f"{own}minMemoryOverhead", -1):
            yield overhead, f"{own}minMemoryOverhead"
        else:
            factor = f"{own}memoryOverheadFactor"
            yield overhead, factor if factor in conf else f"{K8S}memoryOverheadFactor"
        yield from ((size, key) for key, size in from_conf.beside_heap(conf, self.role).items())

    def _of_cpu(self, taken: int) -> Iterator[_Share]:
        conf, role = self.conf, self.role
        size = max(Decimal(taken), amount_in(self.spark, "cpu", role))
        for key in (f"spark.{role}.cores", f"{K8S}{role}.request.cores", f"{K8S}{role}.limit.cores"):
            if key in conf and conf.was_given(key) and quantity_value(conf.quantity(key)) == size:
                yield size, conf.origin(key)
        if (self.fields.get("gpu") or {}).get("name") == "cpu":
            yield size, (role, "gpu")
        elif size != conf.integer(f"spark.{role}.cores", 1, 0):
            yield size, self._place(self.spark, "resources")

    def _place(self, container: Manifest, field: str) -> Origin:
        template = (self.fields.get("template") or {}).get("spec") or {}
        others = {each.get("name") for each in self.containers if each is not self.spark}
        for place, given in (
            (("sidecars",), self.fields.get("sidecars")),
            (("initContainers",), self.fields.get("initContainers")),
            (("template", "spec", "containers"), template.get("containers")),
            (("template", "spec", "initContainers"), template.get("initContainers")),
        ):
            for index, each in enumerate(given or ()):
                # Spark's container has been renamed.
                is_spark = place[-1] == "containers" and each.get("name") not in others
                is_it = is_spark if container is self.spark else each.get("name") == container.get("name")
                if is_it and field in each:
                    return self.role, *place, index, field
        return (self.role,)
