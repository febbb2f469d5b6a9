"""What becomes of the itemsets that workers report."""

import threading
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hui_framework.engine.found import Batch
from hui_framework.errors import LimitError
from hui_framework.itemsets import Itemsets
from hui_framework.parallel import Spare, for_each


class Sink:
    """Keeps the itemsets, or passes them to `stream`. Any thread may deliver."""

    def __init__(self, cap: int | None, stream: Callable[[Itemsets], None] | None = None) -> None:
        self.count = 0
        self._cap, self._stream = cap, stream
        self._batches: list[Batch] = []
        self._lock = threading.Lock()
        self._items, self._numbers = Spare(np.int32), Spare(np.int64)

    def deliver(self, batch: Batch) -> None:
        with self._lock:
            self.count += batch.count
            if self._cap is not None and self.count > self._cap:
                raise LimitError(
                    f"There are more than {self._cap:,} itemsets, the cap on results. Raise "
                    "--min-utility or --max-results, or write them all with --stream."
                )
        if self._stream:
            numbers = self._numbers.take(3 * (batch.count + 1)).reshape(3, -1)
            numbers[0, 0] = 0
            itemsets = Itemsets(numbers[0], self._items.take(batch.volume), *numbers[1:, 1:])
            batch.write_into(itemsets, 0, 0)
            self._stream(itemsets)
        else:
            self._batches.append(replace(batch, stream=batch.stream.copy()))

    def ranked(self, threads: int) -> Itemsets:
        batches, self._batches = self._batches, []
        firsts = np.cumsum([0, *(batch.count for batch in batches)])
        offsets = np.cumsum([0, *(batch.volume for batch in batches)])
        itemsets = Itemsets.empty(firsts[-1], offsets[-1])
        for_each(
            lambda index: batches[index].write_into(itemsets, firsts[index], offsets[index]),
            range(len(batches)),
            threads,
        )
        batches.clear()
        return itemsets.ranked(threads)
