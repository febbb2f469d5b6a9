"""Write a made-up shop's sales table, for the demo: `python generate_shop.py shop.csv`."""

import random
import sys
from pathlib import Path

# Price and cost of one unit, in cents. Milk, charcoal and the coffee machine are loss leaders.
PRODUCTS = {
    "milk": (89, 104),
    "charcoal": (399, 519),
    "coffee machine": (2900, 3800),
    "coffee pods": (649, 309),
    "biscuits": (199, 104),
    "cereal": (329, 199),
    "bananas": (119, 84),
    "steak": (1099, 679),
    "beer": (499, 339),
    "barbecue sauce": (249, 139),
    "pasta": (129, 84),
    "pesto": (299, 159),
    "parmesan": (549, 339),
    "bread": (179, 149),
    "soap": (149, 79),
}
PROFITS = {name: price - cost for name, (price, cost) in PRODUCTS.items()}
ERRANDS = {
    ("milk", "cereal", "bananas"): 0.4,
    ("charcoal", "steak", "beer", "barbecue sauce"): 0.12,
    ("pasta", "pesto", "parmesan"): 0.2,
    ("coffee machine", "coffee pods", "biscuits"): 0.04,
}
BASKETS = 2000


def basket(chance: random.Random) -> dict[str, int]:
    """The quantity of each product."""
    names = {name for name in PROFITS if name != "coffee machine" and chance.random() < 0.06}
    for errand, share in ERRANDS.items():
        if chance.random() < share:
            names.update(name for name in errand if chance.random() < 0.9)
    return {
        name: 1 if PROFITS[name] < -100 else 1 + int(3 * chance.random())
        for name in sorted(names or {"bread"})
    }


if __name__ == "__main__":
    seeded, lines = random.Random(7), ["Order,Product,Quantity,Unit price,Unit cost"]
    for order in range(1, BASKETS + 1):
        for name, quantity in basket(seeded).items():
            price, cost = PRODUCTS[name]
            lines.append(f"A{order:04},{name},{quantity},{price / 100:.2f},{cost / 100:.2f}")
    Path(sys.argv[1]).parent.mkdir(exist_ok=True)
    Path(sys.argv[1]).write_text("\n".join(lines) + "\n")
    print(f"Generated {BASKETS:,} baskets of a made-up shop. Milk and charcoal sell at a loss.")
