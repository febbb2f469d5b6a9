"""Memory for kernels: stacks that are released in one step, and a list that grows."""

from typing import Any

import numpy as np

from hui_framework.jit import Int32s, Record
from hui_framework.jit.primitives import (
    address_of,
    free,
    outlined,
    reallocate,
    record_at,
    size_of,
    span_at,
)
from hui_framework.jit.simd import WIDTH

_ALIGNMENT = 64
_SMALLEST_CHUNK = 1 << 16


class Chunk(Record):
    """The header of a block of an arena."""

    next: int
    size: int


class Arena(Record):
    """A stack of blocks. What it hands out never moves."""

    chunk: Chunk  # the first is an empty one, owned by Python
    top: int
    end: int


def take(arena: Arena, count: int, element: type[Any]) -> Any:
    """An uninitialised span. One more vector may be read or written past its end."""
    count = max(count, 0)
    size = (count * size_of(element) + 8 * WIDTH + _ALIGNMENT - 1) & -_ALIGNMENT
    if arena.top + size > arena.end:
        _next_chunk(arena, size)
    arena.top += size
    return span_at(arena.top - size, count, element)


@outlined
def _next_chunk(arena: Arena, size: int) -> None:
    current = arena.chunk
    size += 2 * _ALIGNMENT
    if current.next == 0 or record_at(current.next, Chunk).size < size:
        free_after(current)
        size = max(size + (size >> 1), max(2 * current.size, _SMALLEST_CHUNK))
        current.next = reallocate(0, size)
        record_at(current.next, Chunk).next = 0
        record_at(current.next, Chunk).size = size
    arena.chunk = record_at(current.next, Chunk)
    arena.top = (current.next + size_of(Chunk) + _ALIGNMENT) & -_ALIGNMENT
    arena.end = current.next + arena.chunk.size


def free_after(chunk: Chunk) -> None:
    while chunk.next:
        block = chunk.next
        chunk.next = record_at(block, Chunk).next
        free(block)


def copy_state(source: Arena, target: Arena) -> None:
    """Copying an arena out marks its top; copying it back releases all that was taken since."""
    target.chunk, target.top, target.end = source.chunk, source.top, source.end


class Buffer(Record):
    """A list of 32-bit integers that a kernel can add to. The first `size` of `room` are used."""

    room: Int32s
    size: int


def append(buffer: Buffer, count: int) -> Int32s:
    """`count` more elements, to be filled in."""
    if buffer.size + count > len(buffer.room):
        _grow(buffer, 2 * (buffer.size + count) + 1024)
    buffer.size += count
    return buffer.room[buffer.size - count : buffer.size]


@outlined
def _grow(buffer: Buffer, capacity: int) -> None:
    block = address_of(buffer.room) if len(buffer.room) else 0
    buffer.room = span_at(reallocate(block, 4 * (capacity + WIDTH)), capacity, np.int32)


def free_buffer(buffer: Buffer) -> None:
    """Give a buffer's memory back. Python does not do that."""
    if len(buffer.room):
        free(address_of(buffer.room))
        buffer.room = span_at(0, 0, np.int32)
