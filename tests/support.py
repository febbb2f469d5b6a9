"""What several test files share."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
INPUTS = ROOT / "tests" / "inputs"
ALGORITHMS = ["fold", "efim", "fhn", "fhm", "hui-miner", "d2hup", "huiniv-mine", "two-phase"]
WITH_LOSSES = ["fold", "efim", "fhn", "huiniv-mine"]


def answer(result):
    """In the oracle's form. No itemset may come twice."""
    found = {frozenset(itemset.items): (itemset.utility, itemset.support) for itemset in result}
    assert len(found) == len(result)
    return found


def utilities(result):
    return {"+".join(itemset.items): itemset.utility for itemset in result}


def spmf_text(transactions):
    return "".join(
        f"{' '.join(row)}:{sum(row.values())}:{' '.join(map(str, row.values()))}\n"
        for row in transactions
    )
