"""What a check found."""

from collections import Counter
from dataclasses import dataclass, field
from statistics import median

from hui_framework.errors import count_of
from hui_framework.testing.cases import Case
from hui_framework.testing.judging import TRUSTED


@dataclass
class Verdict:
    """What a check found about one plugin or algorithm. It prints as a report."""

    subject: str
    compositions: int = 0
    cases: int = 0  # judged by brute force
    larger_cases: int = 0  # judged by the trusted algorithm
    own_cases: int | None = None  # likewise, on the author's data, if any was given
    too_slow: int = 0
    is_of_measure: bool = False
    with_losses: bool = False
    fired: Counter[str] = field(default_factory=Counter)
    untested: list[str] = field(default_factory=list)  # rules that never fired
    recall: float | None = None  # of a lossy rule
    tightness: dict[str, dict[str, float]] = field(default_factory=dict)  # as in tightness.py
    guesses: list[float] = field(default_factory=list)  # as shares of the true threshold
    counterexample: Case | None = None
    failure: str = ""

    @property
    def passed(self) -> bool:
        return not self.failure

    def __str__(self) -> str:
        if self.failure:
            return f"FAILED: {self.subject} {self.failure}"
        return "\n".join([self._headline(), *(f"  {line}" for line in self._details() if line)])

    __repr__ = __str__

    def _headline(self) -> str:
        signs = "zeros, ties and losses" if self.with_losses else "zeros and ties, but no losses"
        extent = (
            f"{count_of(self.cases, 'database')} with {signs}, in "
            f"{count_of(self.compositions, 'composition')}"
        )
        if self.untested:
            named = f"'{self.untested[0]}'"
            idle = self.subject if named in self.subject else f"{named} in {self.subject}"
            return f"UNTESTED: {idle} never fired on {extent}. So nothing was tested."
        if self.own_cases == 0:
            return f"UNTESTED: {self.subject} finished no query on your data in time."
        if self.recall is not None:
            return (
                f"LOSSY, as declared: {self.subject} found {self.recall:.1%} of the itemsets, and "
                f"no wrong one, on {extent}."
            )
        fired = f" It fired {count_of(sum(self.fired.values()), 'time')}." * bool(self.fired)
        return f"PASSED: {self.subject} matched brute force on {extent}.{fired}"

    def _details(self) -> list[str]:
        slow = f" {self.too_slow:,} more took too long to judge." * bool(self.too_slow)
        own = f", and on {count_of(self.own_cases or 0, 'query', 'queries')} of your data"
        judge, kinds = TRUSTED, " and other kinds of query"
        if self.is_of_measure:
            judge, kinds = "the measure with no pruning", ""
        larger = f"It was judged against {judge} on {self.larger_cases:,} larger databases{kinds}"
        lines = [f"{larger}{own * bool(self.own_cases)}.{slow}" * bool(self.larger_cases)]
        for name, ratios in self.tightness.items():
            rivals = [f"{rival} {ratio:.2f}" for rival, ratio in ratios.items() if rival != name]
            lines.append(
                f"Tightness: '{name}' is {ratios[name]:.2f} times the true best in its scope, on "
                "average." + f" The built-in bounds: {', '.join(rivals)}." * bool(rivals)
            )
        if self.guesses:
            too_high = sum(share > 1 for share in self.guesses) / len(self.guesses)
            lines.append(
                f"Its median guess was {median(self.guesses):.0%} of the K-th best utility. In "
                f"{too_high:.0%} of the cases it was too high, which costs another run."
            )
        return lines
