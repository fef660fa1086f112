"""The admission policy's expression for the fields in which a number or a boolean is taken for text."""

from ray_operator.model.kinds import Kind
from ray_operator.model.spec.texts import Shape, spec_shape


def unquoted_expression() -> str:
    """Of an application's `spec`. It gives their paths as one string, each followed by a line break.

    Lists would be plainer, but Kubernetes 1.30 can neither flatten one nor count its positions.
    """
    return _found(spec_shape(Kind.APPLICATION), "spec", "'", 0) + "\n"


def _found(shape: Shape, value: str, path: str, depth: int) -> str:
    """`path` is an expression whose last string is still open. Empty if there is nothing to look for."""
    each = f"v{depth}"
    if shape.lenient:
        return f"(type({value}) == string || {value} == null ? '' : {path}\\n')"
    if shape.items and (inner := _found(shape.items, each, f"{path}[]", depth + 1)):
        return f"{value}.map({each}, {inner}).join()"
    if shape.values and (
        inner := _found(shape.values, f"{value}[{each}]", f"{path}[' + {each} + ']", depth + 1)
    ):
        return f"{value}.map({each}, {inner}).join()"
    parts = [
        f"(!has({value}.{name}) || {value}.{name} == null ? '' : {inner})"
        for name, field in shape.fields.items()
        if (inner := _found(field, f"{value}.{name}", f"{path}.{name}", depth + 1))
    ]
    return f"\n{' ' * depth}+ ".join(parts)
