"""Decide, from the header alone, which columns hold the order, the item and the amounts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hui_framework.errors import InputError, nearest
from hui_framework.io.formats import (
    ANY_DATE,
    NUMBER_ROLES,
    ORDER_ROLES,
    Sheet,
    TableOptions,
    option_name,
)
from hui_framework.sales.vocabulary import is_a, plain, recognised
from hui_framework.support.notices import notice

_UNLIKE = {"utility": ("net amount", "takings"), "item": ("item code", "item name")}


@dataclass(frozen=True)
class Roles:
    """Columns by their places in one sheet."""

    columns: dict[str, list[int]]  # by role
    guessed: frozenset[str] = frozenset()  # the roles that no option named
    suggested: frozenset[str] = frozenset()  # those that the sheet itself did
    likely_date: int | None = None  # to be kept if it holds nothing but dates
    # The columns that are read only to test the guesses.
    occasions: tuple[int, ...] = ()  # days and shops, of which an order has one
    discounts: tuple[int, ...] = ()  # they must hold none
    currencies: tuple[int, ...] = ()  # they must hold one


def with_roles(sheets: Iterable[Sheet], options: TableOptions) -> Iterator[tuple[Sheet, Roles]]:
    """Each sheet with its roles. What was guessed or left out is said only once."""
    said, kinds = set[str](), dict[str, tuple[str, str]]()
    for sheet in sheets:
        roles = _choose(sheet, options)
        _require_alike(sheet, roles, kinds)
        for remark in _remarks(sheet, roles, options.count):
            if remark not in said:
                said.add(remark)
                notice(f"{sheet.source}: {remark}")
        yield sheet, roles


def _choose(sheet: Sheet, options: TableOptions) -> Roles:
    optional = ("discount", "discount_rate", "label", *ORDER_ROLES, "levels")
    named = {role for role in optional if options.columns(role) not in ([], [ANY_DATE])}
    amounts, suggested = _amount_roles(sheet, options), dict(sheet.suggested)
    if "discount" in suggested and "price" in amounts and not named & {"discount", "discount_rate"}:
        amounts += ["discount"] * (options.price is None)
    columns = {
        role: [find_column(sheet, role, name) for name in options.columns(role)]
        or [suggested[role] if role in suggested else find_column(sheet, role, None)]
        for role in ("transaction", "item", *amounts, *(role for role in optional if role in named))
    }
    if set(columns["item"]) <= set(columns["transaction"]):
        raise InputError(f"{sheet.source}: --transaction and --item name the same column.")
    unnamed = frozenset(role for role in columns if not options.columns(role))
    guessed = unnamed - suggested.keys()
    used = {at for role in columns.keys() - {"date", "customer"} for at in columns[role]}

    def unused(*kinds: str) -> tuple[int, ...]:
        found = (index for kind in kinds for index in _recognised(sheet, kind))
        return tuple(index for index in found if index not in used)

    days = _recognised(sheet, "day") if options.date == ANY_DATE else []
    days = [
        at for at in days if re.search("date|dat[ue]m|created|stamp", plain(sheet.names[at]))
    ] or days
    is_guess = not guessed.isdisjoint(NUMBER_ROLES) and not options.count
    is_net = "utility" in columns and is_a("net amount", sheet.names[columns["utility"][0]])
    may_lack_discount = is_guess and not is_net and not {"discount", "discount_rate"} & {*columns}
    return Roles(
        columns,
        guessed,
        unnamed - guessed,
        likely_date=days[0] if len(days) == 1 else None,
        occasions=unused("day", "shop") if "transaction" in guessed else (),
        discounts=unused("any discount") if may_lack_discount else (),
        currencies=unused("currency") if unnamed & {*NUMBER_ROLES} and not options.count else (),
    )


def _recognised(sheet: Sheet, kind: str) -> list[int]:
    """Columns that were joined to the sheet come second, and never hold a line's amount."""
    found = recognised(kind, sheet.names)
    own = [at for at in found if at < (sheet.own_count or len(sheet.names))]
    return own or (found if kind in ("transaction", "item", "price", "cost", "any cost") else [])


def _amount_roles(sheet: Sheet, options: TableOptions) -> list[str]:
    def has(role: str) -> bool:
        return bool(options.columns(role) or role in sheet.suggested or _recognised(sheet, role))

    if options.count:
        return ["quantity"] * has("quantity")
    if options.utility is not None:
        return ["utility"]
    if options.profits is not None:
        return ["quantity"]
    if "utility" in sheet.suggested and options.price is options.cost is options.quantity is None:
        return ["utility"]
    if options.price is not None and options.cost is None:
        return ["quantity", "price"]
    if options.quantity is None and options.cost is None:
        by_price = has("price") and has("quantity")
        # A bare "cost" may be of one unit or of the whole line.
        is_vague = _recognised(sheet, "any cost") != _recognised(sheet, "cost")
        if "price" not in sheet.suggested and (
            has("utility") == by_price or (by_price and is_vague)
        ):
            raise InputError(
                f"{sheet.source}: it is not plain where the utility is. Give --utility COL, or "
                f"--quantity COL --price COL and perhaps --cost COL. With no amounts, give "
                f"--count. {listed(sheet.names)}"
            )
        if not by_price:
            return ["utility"]
    return ["quantity", "price", *["cost"] * has("cost")]


def _require_alike(sheet: Sheet, roles: Roles, kinds: dict[str, tuple[str, str]]) -> None:
    """Guesses in several files must not add profits to takings, or set codes beside names."""
    found: dict[str, str] = {}
    for role in roles.guessed & _UNLIKE.keys():
        name = sheet.names[roles.columns[role][0]]
        for kind in _UNLIKE[role]:
            if is_a(kind, name) and plain(name) != "utility":  # which could be either
                found[role] = kind
    if "price" in roles.columns:
        found["utility"] = "net amount" if "cost" in roles.columns else "takings"
    for role, kind in found.items():
        first_kind, first_source = kinds.setdefault(role, (kind, sheet.source))
        if kind != first_kind:
            raise InputError(
                f"The {role} would be the {first_kind} in {first_source}, but the {kind} in "
                f"{sheet.source}. Give the files the same columns, or name those to use."
            )


def _remarks(sheet: Sheet, roles: Roles, is_count: bool) -> Iterator[str]:
    names = [name.strip() for name in sheet.names]
    chosen = [(role, index) for role, indexes in roles.columns.items() for index in indexes]
    if roles.guessed or roles.suggested:
        yield "using " + " ".join(f"{option_name(role)} {names[at]!r}" for role, at in chosen) + "."
    is_net = "utility" in roles.columns and is_a("net amount", names[roles.columns["utility"][0]])
    if is_net or is_count or roles.suggested & {"utility", "discount"}:
        return
    accounted = {*(index for _, index in chosen), *roles.discounts}
    for kind, options in (("cost", "--cost"), ("discount", "--discount or --discount-rate")):
        if left := [at for at in recognised(f"any {kind}", names) if at not in accounted]:
            shown = " and ".join(repr(names[index]) for index in left)
            yield f"the utility leaves out {shown}. To take a {kind} off, see {options}."


def columns_named(names: list[str], given: str) -> list[int]:
    """Those of just that name; or else those of that name in any spelling."""
    exact = [index for index, name in enumerate(names) if name.strip() == given.strip()]
    return exact or [at for at, name in enumerate(names) if plain(name) == plain(given) != ""]


def describe_amounts(sheet: Sheet, roles: Roles, options: TableOptions) -> str:
    """What a utility is, in words."""
    name = {role: sheet.names[indexes[0]].strip() for role, indexes in roles.columns.items()}
    if options.count:
        return f"units sold ({name['quantity']})" if "quantity" in name else "order lines"
    unit = name.get("utility") or name.get("price") or "the unit profit"
    unit += f" less {name['discount_rate']}" if "discount_rate" in name else ""
    unit = f"({unit} - {name['cost']})" if "cost" in name else unit
    formula = f"{name['quantity']} x {unit}" if "quantity" in name else unit
    formula += f" - {name['discount']}" if "discount" in name else ""
    if "cost" in name or options.profits is not None or re.search("profit|margin", plain(unit)):
        return f"profit: {formula}"
    is_revenue = "price" in name or re.search("sales|revenue|price|total|amount", plain(unit))
    return f"revenue: {formula}" if is_revenue else f"the column {formula}"


def find_column(sheet: Sheet, role: str, given: str | None) -> int:
    names, option = sheet.names, option_name(role)
    matches = _recognised(sheet, role) if given is None else columns_named(names, given)
    if len(matches) == 1:
        return matches[0]
    if matches:
        rivals = " or ".join(repr(names[index]) for index in matches)
        problem = f"the {role} could be {rivals}. Choose one with {option}, or rename one."
    elif given is None:
        problem = f"no column is plainly the {role}. Name it with {option}."
    else:
        guess = nearest(given, [name.lower() for name in names])
        problem = f"there is no column {given!r} for {option}. {guess}".strip()
    raise InputError(f"{sheet.source}: {problem} {listed(names)}")


def listed(names: Iterable[str]) -> str:
    return (
        f"The columns are: {', '.join(' '.join(name.split()) for name in names if name.strip())}."
    )
