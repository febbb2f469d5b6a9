"""Write a made-up corner shop's baskets, for the demo: `python generate_shop.py shop.txt`."""

import random
import sys
from pathlib import Path

# Profit on one unit, in cents. Milk, charcoal and the coffee machine are loss leaders.
PROFITS = {
    "milk": -15,
    "charcoal": -120,
    "coffee machine": -900,
    "coffee pods": 340,
    "biscuits": 95,
    "cereal": 130,
    "bananas": 35,
    "steak": 420,
    "beer": 160,
    "barbecue sauce": 110,
    "pasta": 45,
    "pesto": 140,
    "parmesan": 210,
    "bread": 30,
    "soap": 70,
}
ERRANDS = {
    ("milk", "cereal", "bananas"): 0.4,
    ("charcoal", "steak", "beer", "barbecue sauce"): 0.12,
    ("pasta", "pesto", "parmesan"): 0.2,
    ("coffee machine", "coffee pods", "biscuits"): 0.04,
}
BASKETS = 2000


def basket(chance: random.Random) -> dict[str, int]:
    names = {name for name in PROFITS if name != "coffee machine" and chance.random() < 0.06}
    for errand, share in ERRANDS.items():
        if chance.random() < share:
            names.update(name for name in errand if chance.random() < 0.9)
    return {
        name: PROFITS[name] * (1 if PROFITS[name] < -100 else 1 + int(3 * chance.random()))
        for name in sorted(names or {"bread"})
    }


if __name__ == "__main__":
    numbers, seeded = {name: number for number, name in enumerate(PROFITS, 1)}, random.Random(7)
    lines = ["# Generated data: no such shop exists."]
    lines += [f"@ITEM={number}={name}" for name, number in numbers.items()]
    for profits in (basket(seeded) for _ in range(BASKETS)):
        items = " ".join(str(numbers[name]) for name in profits)
        amounts = " ".join(f"{cents / 100:.2f}" for cents in profits.values())
        lines.append(f"{items}:{sum(profits.values()) / 100:.2f}:{amounts}")
    Path(sys.argv[1]).write_text("\n".join(lines) + "\n")
    print(f"Generated {BASKETS:,} baskets of a made-up shop. Milk and charcoal sell at a loss.")
