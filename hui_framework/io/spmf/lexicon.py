"""Number the distinct words of a text without making a Python string for each occurrence."""

import threading

import numpy as np

from hui_framework.jit import Array, Bytes, Int32s, Int64s, Record, kernel


class _Words(Record):
    buckets: Int32s  # 1 + a word's number, or 0
    starts: Int64s
    letters: Bytes
    count: int


def hash_of(word: Bytes) -> int:
    """32 bits, the same in every process."""
    mixed = 0
    for letter in word:
        mixed = (mixed + letter) * 0x2545F4914F6CDD1D
    return (mixed >> 32) & 0xFFFFFFFF


def _holds(words: _Words, number: int, word: Bytes) -> bool:
    known = words.letters[words.starts[number] : words.starts[number + 1]]
    if len(known) != len(word):
        return False
    for index in range(len(word)):
        if known[index] != word[index]:
            return False
    return True


@kernel
def _number_words(words: _Words, text: Bytes, bounds: Int64s, numbers: Int32s) -> None:
    buckets = words.buckets
    for index in range(len(numbers)):
        word = text[bounds[2 * index] : bounds[2 * index + 1]]
        bucket = hash_of(word) & (len(buckets) - 1)
        while buckets[bucket] and not _holds(words, buckets[bucket] - 1, word):
            bucket = (bucket + 1) & (len(buckets) - 1)
        if buckets[bucket] == 0:
            start = words.starts[words.count]
            for offset in range(len(word)):
                words.letters[start + offset] = word[offset]
            words.count += 1
            words.starts[words.count] = start + len(word)
            buckets[bucket] = words.count
        numbers[index] = buckets[bucket] - 1


class Lexicon:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._words = _empty(1, 1)

    def __len__(self) -> int:
        return self._words.count

    def number(self, text: Array, bounds: Array) -> Array:
        """The number of each word `text[start:end]`; `bounds` is start, end, start, ..."""
        numbers = np.empty(len(bounds) // 2, np.int32)
        with self._lock:
            self._make_room(len(numbers), len(text))
            _number_words(self._words, text, bounds.astype(np.int64), numbers)
        return numbers

    def _make_room(self, more_words: int, more_letters: int) -> None:
        old = self._words
        words, letters = old.count + more_words, int(old.starts[old.count]) + more_letters
        if words >= len(old.starts) or letters > len(old.letters):
            self._words = _empty(2 * words, 2 * letters)
            bounds = np.repeat(old.starts[: old.count + 1], 2)[1:-1]
            _number_words(self._words, old.letters, bounds, np.empty(old.count, np.int32))

    def words(self) -> list[bytes]:
        starts = self._words.starts[: self._words.count + 1].tolist()
        letters = self._words.letters[: starts[-1]].tobytes()
        return list(map(letters.__getitem__, map(slice, starts, starts[1:], strict=False)))


def _empty(words: int, letters: int) -> _Words:
    return _Words(
        buckets=np.zeros(2 << words.bit_length(), np.int32),
        starts=np.zeros(words + 1, np.int64),
        letters=np.empty(letters, np.uint8),
    )
