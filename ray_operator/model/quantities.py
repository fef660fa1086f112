"""Kubernetes quantities, such as 500m or 1Gi."""

import math
import re
from decimal import Decimal

_QUANTITY = re.compile(
    r"([0-9]{1,18}(?:\.[0-9]{0,18})?|\.[0-9]{1,18})([numk]|[MGTPE]|[KMGTPE]i|[eE][-+]?[0-9]{1,2})?"
)
_EXPONENTS = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}


def is_quantity(text: str) -> bool:
    return _QUANTITY.fullmatch(text) is not None


def quantity_value(text: str) -> Decimal:
    match = _QUANTITY.fullmatch(text)
    if match is None:
        raise ValueError("not a quantity")
    amount, suffix = Decimal(match[1]), match[2] or ""
    if suffix.endswith("i"):
        return amount * Decimal(1024) ** ("KMGTPE".index(suffix[0]) + 1)
    return amount.scaleb(_EXPONENTS[suffix] if suffix in _EXPONENTS else int(suffix[1:]))


def quantity_text(value: Decimal) -> str:
    """Rounds up to thousandths, as the API server does."""
    whole, thousandths = divmod(math.ceil(value * 1000), 1000)
    if thousandths:
        return f"{whole * 1000 + thousandths}m"
    return f"{whole >> 20}Mi" if whole and not whole % 2**20 else str(whole)
