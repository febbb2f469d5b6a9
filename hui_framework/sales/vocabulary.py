"""The column names that hui recognises."""

import re
from collections.abc import Iterable

_IDS = "(id|no|nr|num|number|code|key)?"
_SALE = "transaction|invoice|order|basket|receipt|bill"
_PATTERNS = {
    # The roles that can be guessed.
    "transaction": f"tid|({_SALE}){_IDS}",
    "item": f"sku|stockcode|(item|product|article)({_IDS}|name)",
    "utility": "utility|profit|margin|amount|sales|revenue|total|linetotal",
    "quantity": "quantity|qty|units",
    "price": "price|unitprice",
    "cost": "unitcost",
    # Kinds of those, which must not be mixed.
    "net amount": "utility|profit|margin",
    "takings": "amount|sales|revenue|total|linetotal",
    "item code": "sku|stockcode|(item|product|article)(id|no|nr|num|number|code|key)",
    "item name": "(item|product|article)name",
    "unit profit": "(unit|item|external|gross|net)?(profit|utility|margin|gain)(per(unit|item))?",
    # Columns that can make a guess wrong.
    "any cost": ".*cost(?!c[eo]|um).*|cogs",
    "any discount": (
        "(?!.*(code|name|type|reason|description|id$|discounted|(after|before|less|netof)disc))"
        ".*(discount|rabat|remise|descuento|desconto|sconto|korting|rebate|markdown).*"
        "|disc(percent|pct|amt|amount|rate)?|(percent|amount)off|(promo|coupon)(amount|value)"
    ),
    "day": (
        f"(dateof)?({_SALE}|sales?|sold|purchased?|business|trading|trans|txn|created|visit)?"
        "(date|day|dt|datetime|timestamp|time|at|on|week|month|year)(utc|local|key|id)?"
        f"|dateof({_SALE}|sale|purchase)|datum|fecha"
    ),
    "shop": (
        "(sales?|retail)?(store|shop|branch|outlet|location|site|restaurant|till|register|terminal"
        f"|pos|filiale|magasin|tienda)({_IDS}|name|location)"
    ),
    "customer": f"(customer|client|household|member|user|shopper){_IDS}",
    "currency": f"({_SALE}|price)?(currency|ccy)(code)?",
}
_HEADINGS = re.compile(
    "|".join(
        _PATTERNS[kind]
        for kind in ("transaction", "item", "utility", "quantity", "price", "cost", "unit profit")
    )
)


def plain(name: object) -> str:
    """Without letter case, spaces and punctuation. A margin in % is no margin, so that stays."""
    return re.sub(r"[\W_]+", "", str(name).casefold().replace("%", "percent"))


def is_a(kind: str, name: object) -> bool:
    return bool(re.fullmatch(_PATTERNS[kind], plain(name)))


def recognised(kind: str, names: Iterable[object]) -> list[int]:
    """The places of the names of one kind."""
    return [index for index, name in enumerate(names) if is_a(kind, name)]


def is_heading(name: object) -> bool:
    return bool(_HEADINGS.fullmatch(plain(name)))
