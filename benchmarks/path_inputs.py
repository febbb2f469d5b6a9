"""The generated files that `paths.py` times, in each format and with each kind of column."""

import gzip
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

import hui_framework as hui
from hui_framework.data.synthetic import Shape, generate
from hui_framework.io.arrow import lines_table
from path_list import BASKETS


def make_inputs(scale: float) -> None:
    def shop(baskets: float, **shape: Any) -> hui.Database:
        shape = {"items": 7000, "length": 10, "skew": 0.6, "seed": 31} | shape
        shape["length"] = min(shape["length"], 4) if scale < 1 else shape["length"]
        return generate(Shape(max(int(baskets * scale), 5), **shape))

    data = shop(BASKETS, losses=0.15, returns=0.01)
    for name in ("data.txt", "data.csv", "data.parquet"):
        hui.convert(data, name)
    hui.convert(shop(BASKETS), "gains.txt")
    hui.convert(shop(BASKETS / 10, losses=0.15), "data.xlsx")
    hui.convert(shop(BASKETS, items=max(int(BASKETS * scale), 50), skew=0.3), "many.txt")
    hui.convert("many.txt", "many.csv")
    hui.convert(generate(Shape(3000, 40, 18, seed=31)), "dense.txt")
    Path("data.csv.gz").write_bytes(gzip.compress(Path("data.csv").read_bytes(), 1))
    Path("words.txt").write_text(re.sub(r"(?m)^[^:]*", _as_words, Path("data.txt").read_text()))
    lines = lines_table(data)
    cents = pc.utf8_lpad(pc.bit_wise_and(lines["utility"], 63).cast(pa.string()), 2, "0")
    export = {
        "Order": pc.binary_join_element_wise("B", lines["transaction"].cast(pa.string()), "-"),
        "SKU": lines["item"],
        "Name": pc.binary_join_element_wise("Käse", lines["item"].cast(pa.string()), " "),
        "Qty": pc.add(pc.bit_wise_and(lines["transaction"], 3), 1),
        "Price": pc.binary_join_element_wise(
            lines["utility"].cast(pa.string()), ",", cents, " €", ""
        ),
    }
    pyarrow.csv.write_csv(pa.table(export), "export.csv", pyarrow.csv.WriteOptions(delimiter=";"))
    Path("profits.csv").write_text("item,profit\n" + "".join(f"{n},1.5\n" for n in data.labels))
    judged = lines if scale >= 1 else lines_table(shop(10 * BASKETS, losses=0.15))  # enough orders
    orders = judged["transaction"].cast(pa.int32())
    days = pc.add(pc.bit_wise_and(pc.multiply(orders, 37), 255), 19_723)  # from 2024-01-01
    dated = judged.append_column("day", days.cast(pa.int32()).cast(pa.date32()))
    pyarrow.csv.write_csv(dated.append_column("client", pc.divide(orders, 4)), "dated.csv")
    products = "".join(f"{n},a{n % 700},d{n % 20}\n" for n in range(7001))
    Path("products.csv").write_text("item,aisle,department\n" + products)
    Path("tree.txt").write_text("".join(f"{n},{10**7 + int(n) % 700}\n" for n in data.labels))
    pyarrow.csv.write_csv(lines, "bare.csv", pyarrow.csv.WriteOptions(include_header=False))
    Path("lists.txt").write_text(re.sub(r"(?m):.*$", "", Path("gains.txt").read_text()))
    rate = pc.divide(pc.bit_wise_and(export["Qty"], 1).cast(pa.float64()), 10)
    shopify = {
        "Name": pc.binary_join_element_wise("#", lines["transaction"].cast(pa.string()), ""),
        "Lineitem quantity": export["Qty"],
        "Lineitem name": export["Name"],
        "Lineitem price": pc.abs(lines["utility"]),
        "Lineitem sku": lines["item"],
        "Lineitem discount": rate,
        "Discount Amount": pa.repeat(0, len(lines)),
    }
    pyarrow.csv.write_csv(pa.table(shopify), "shopify.csv")
    cells = np.random.default_rng(31).integers(-45, 10, (100, int(BASKETS * scale))).clip(0)
    pyarrow.csv.write_csv(pa.table({f"p{n}": cell for n, cell in enumerate(cells)}), "wide.csv")
    Path("best").write_text(" ".join(hui.mine(data, top=1, min_length=2, advice=False)[0].items))


def _as_words(match: re.Match[str]) -> str:
    return "sku" + match[0].replace(" ", " sku") if match[0] else ""
