"""The compiled parser of `items:total:utilities` lines."""

from hui_framework.data.limits import LARGEST_TOTAL, MOST_PLACES
from hui_framework.jit import Bytes, Int32s, Int64s, Record, kernel
from hui_framework.jit.primitives import load_word, lowest_one, outlined

TAB, NEWLINE, RETURN, SPACE = b"\t\n\r "
COLON, MINUS, PLUS, POINT, ZERO, LOWER_E = b":-+.0e"
HASH, PERCENT, AT = b"#%@"
_BLANKS, _LINE_ENDS = 1 << SPACE | 1 << TAB, 1 << NEWLINE | 1 << RETURN

SMALL_DIGITS = 6
SMALL = 10**SMALL_DIGITS  # an item written as a plain number below this is its own code

# What stopped the parser.
TOO_FEW_FIELDS, BAD_TOTAL, BAD_NUMBER, TOO_LARGE, TOO_PRECISE, UNEVEN = range(1, 7)


class Block(Record):
    """Whole lines of text, and what they hold."""

    text: Bytes  # ends in a newline, and eight more bytes may be read
    small_used: Bytes  # by code
    ends: Int64s
    codes: Int32s  # a word's is -1 - its index in the block
    digits: Int64s
    places: Bytes  # zeroed
    word_bounds: Int32s  # start, end, start, ...
    marked: Int32s  # for each line that starts with #, % or @: where, and the rows before it
    data_lines: Int32s  # where such lines start that are transactions after all, and then -1
    periods: Int64s  # by row, where it has a fourth field
    period_count: int
    line_count: int
    row_count: int
    word_count: int
    marked_count: int
    counts: bool  # a line needs no utilities, as each item will be worth 1
    has_decimals: bool
    has_tabs: bool  # between items
    spaced_line: int  # 1 + the first line whose only item holds a space
    line_start: int
    number_start: int
    fault: int


def _is_among(byte: int, members: int) -> bool:
    return (byte < 64) & (members >> (byte & 63) & 1 != 0)


def _is_blank(byte: int) -> bool:
    return _is_among(byte, _BLANKS)


def _ends_line(byte: int) -> bool:
    return _is_among(byte, _LINE_ENDS)


def _ends_field(byte: int) -> bool:
    return _is_among(byte, _LINE_ENDS | 1 << COLON)


def _ends_token(byte: int) -> bool:
    return _is_among(byte, _BLANKS | _LINE_ENDS | 1 << COLON)


def _is_digit(byte: int) -> bool:
    return (byte >= ZERO) & (byte <= ZERO + 9)


def _skip_blanks(text: Bytes, at: int) -> int:
    while _is_blank(text[at]):
        at += 1
    return at


def _leading_digits(text: Bytes, at: int) -> tuple[int, int]:
    """How many of the next eight bytes are digits, and their value. It takes no branch."""
    word = load_word(text, at) ^ 0x3030303030303030
    length = lowest_one(((word + 0x7676767676767676) | word) & ~0x7F7F7F7F7F7F7F7F) >> 3
    word <<= (64 - 8 * length) & 63
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF
    return length, (word * 10000 + (word >> 32)) & 0xFFFFFFFF


@outlined
def _read_items(block: Block, at: int, cell: int, spaces_split: bool) -> tuple[int, int]:
    """Read up to the end of the field. Returns that place, and the next free cell."""
    text, codes, small_used = block.text, block.codes, block.small_used
    while True:
        length, value = _leading_digits(text, at)
        after = text[at + length]
        whole = _ends_token(after) & (spaces_split | (after != SPACE))
        if whole & (length > 0) & (length <= SMALL_DIGITS) & ((text[at] != ZERO) | (length == 1)):
            codes[cell] = value
            if small_used[value] == 0:  # threads share it: write rarely
                small_used[value] = 1
            cell += 1
            if _ends_field(after):
                return at + length, cell
            if after == TAB:
                block.has_tabs = True
            at += length + 1
        elif _ends_field(text[at]):
            return at, cell
        elif _is_blank(text[at]):
            block.has_tabs |= text[at] == TAB
            at += 1
        else:
            start = end = at
            while not (_ends_token(text[at]) and (spaces_split or text[at] != SPACE)):
                at += 1
                if text[at - 1] != SPACE:
                    end = at
            block.word_bounds[2 * block.word_count] = start
            block.word_bounds[2 * block.word_count + 1] = end
            block.word_count += 1
            codes[cell] = -block.word_count
            cell += 1


@outlined
def _read_decimal(block: Block, at: int, cell: int) -> int:
    """Any spelling of a number, such as -1.50 or 1.2E7. Returns where it ends."""
    text = block.text
    block.number_start = at
    sign = -1 if text[at] == MINUS else 1
    at += (text[at] == MINUS) | (text[at] == PLUS)
    digits = exponent = zeros = seen = 0
    in_fraction = False
    while _is_digit(text[at]) or (text[at] == POINT and not in_fraction):
        if text[at] == POINT:
            in_fraction = True
        else:
            seen += 1
            exponent -= in_fraction
            zeros += 1  # held back, so that trailing zeros cost no precision
            if text[at] != ZERO:
                digits = _times_ten(digits, zeros, text[at] - ZERO)
                zeros = 0
        at += 1
    if seen and text[at] | 0x20 == LOWER_E:
        downward = text[at + 1] == MINUS
        at += 1 + (downward | (text[at + 1] == PLUS))
        seen, power = _leading_digits(text, at)
        exponent += -power if downward else power
        at += seen
    exponent = exponent + zeros if digits else 0
    digits = _times_ten(digits, min(exponent, 20), 0)
    if seen == 0 or not _ends_token(text[at]):
        block.fault = BAD_NUMBER
    elif digits < 0 or exponent < -MOST_PLACES:
        block.fault = TOO_PRECISE if exponent < -MOST_PLACES else TOO_LARGE
    elif exponent < 0:
        block.places[cell] = -exponent
        block.has_decimals = True
    block.digits[cell] = sign * digits
    return int(at)


def _times_ten(digits: int, times: int, plus: int) -> int:
    """-1 stands for overflow."""
    for _ in range(times):
        digits = digits * 10 if 0 <= digits <= LARGEST_TOTAL // 10 else -1
    return digits + plus if 0 <= digits <= LARGEST_TOTAL - plus else -1


def _read_utilities(block: Block, at: int, cell: int) -> tuple[int, int]:
    text, digits = block.text, block.digits
    while True:
        sign = 1
        length, value = _leading_digits(text, at)
        end = at + length
        if length == 0 and text[at] == MINUS:
            length, value = _leading_digits(text, at + 1)
            sign, end = -1, at + 1 + length
        if (length > 0) & _ends_token(text[end]):
            digits[cell] = sign * value
            cell += 1
            if _ends_field(text[end]):
                return end, cell
            at = end + 1
        elif _ends_field(text[at]):
            return at, cell
        elif _is_blank(text[at]):
            at += 1
        else:
            at = _read_decimal(block, at, cell)
            cell += 1
            if block.fault:
                return at, cell


def _skip_total(block: Block, at: int) -> int:
    """Its value is never used, but text there means that the fields are not what they seem."""
    text = block.text
    at = _skip_blanks(text, at)
    while _is_digit(text[at]) or PLUS <= text[at] <= POINT or text[at] | 0x20 == LOWER_E:
        at += 1
    at = _skip_blanks(text, at)
    if text[at] != COLON:
        while not _ends_field(text[at]):
            at += 1
        block.fault = BAD_TOTAL if text[at] == COLON else TOO_FEW_FIELDS
    return at


@outlined
def _read_period(block: Block, at: int) -> None:
    """A whole number is itself. Any other text becomes a number below zero, by a hash."""
    text, number, mixed, length, is_number = block.text, 0, 0, 0, True
    while not _ends_line(text[at]):
        if not _is_blank(text[at]):
            length += 1
            is_number &= _is_digit(text[at]) & (length <= 18)
            number, mixed = 10 * number + text[at] - ZERO, (mixed + text[at]) * 0x2545F4914F6CDD1D
        at += 1
    block.periods[block.row_count] = number if is_number else mixed | -(2**63)
    block.period_count += length > 0


def _read_transaction(block: Block, start: int) -> int:
    first = block.ends[block.row_count - 1] if block.row_count else 0
    first_word = block.word_count
    at, items_end = _read_items(block, start, first, True)
    if block.text[at] != COLON:
        block.fault = 0 if block.counts else TOO_FEW_FIELDS
        block.ends[block.row_count] = items_end
        block.row_count += block.counts
        return at
    at = _skip_total(block, at + 1)
    if block.fault:
        return at
    at, end = _read_utilities(block, at + 1, first)
    if block.fault:
        return at
    if items_end != end and block.word_count > first_word:
        # Where tabs separate items, a name may hold spaces.
        block.word_count = first_word
        _, items_end = _read_items(block, start, first, False)
        block.small_used[SMALL] = 1
        if end == first + 1 and block.spaced_line == 0:
            block.spaced_line = block.line_count + 1
    if items_end != end:
        block.fault = UNEVEN
    if block.text[at] == COLON:
        _read_period(block, at + 1)
    block.ends[block.row_count] = end
    block.row_count += 1
    return at


@kernel
def parse_numbers(block: Block) -> None:
    """One line of nothing but numbers."""
    _read_utilities(block, 0, 0)


@kernel
def parse_block(block: Block) -> None:
    """Parse up to the first fault. `line_count` then counts the lines before it."""
    text = block.text
    at = 0
    while at < len(text):
        at = block.line_start = _skip_blanks(text, at)
        is_marked = (text[at] == AT) | (text[at] == HASH) | (text[at] == PERCENT)
        if is_marked and block.data_lines[0] != at:
            block.marked[2 * block.marked_count] = at
            block.marked[2 * block.marked_count + 1] = block.row_count
            block.marked_count += 1
        elif not _ends_line(text[at]):
            if is_marked:
                block.data_lines = block.data_lines[1:]
            at = _read_transaction(block, at)
            if block.fault:
                return
        while not _ends_line(text[at]):
            at += 1
        at += 1 + (text[at] == RETURN and text[at + 1] == NEWLINE)
        block.line_count += 1
