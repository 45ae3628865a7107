"""A shortcut past the n-gram kernel for small alphabets: all orders from a single sort.

Where a pair's number, a window of the next few symbols and the side fit one integer, sorting those
integers groups the n-grams of every order at once, since each is a prefix of a window.
"""

import numpy as np

from reporter._core.arrays import Ints, offsets_of
from reporter._core.text.batches import Pairing
from reporter._core.text.ngrams import KEY_BITS, changes, matches_per_reference
from reporter._core.text.tokens import stretches

_PADDING = 2  # the symbols 0 and 1 follow the end of a prediction and of a reference, so never match


def symbol_matches(codes: Ints, lengths: Ints, pairing: Pairing, orders: int) -> Ints:
    """The same as `matches_per_reference`."""
    pairs = len(pairing.owner)
    present = np.bincount(codes, minlength=1) > 0
    bits = int(present.sum() + _PADDING - 1).bit_length()
    if pairs.bit_length() + orders * bits + 1 > KEY_BITS:
        return matches_per_reference(codes, lengths, pairing, orders)
    symbols = (present.cumsum() + _PADDING - 1).take(codes)
    if not pairing.is_one_to_one:  # each reference gets its own copy of the prediction
        texts = np.concatenate([pairing.owner, np.arange(pairs) + pairing.items])
        symbols, lengths = symbols[stretches(offsets_of(lengths)[texts], lengths[texts])], lengths[texts]

    keys = _windows(symbols, lengths, orders, bits)
    keys.sort()
    references_before = offsets_of(keys & 1).astype(np.int32)
    pair_starts = offsets_of(lengths[:pairs] + lengths[pairs:])
    matches = np.zeros((orders, pairs), np.int32)
    for order in range(orders, 0, -1):
        keys >>= 1 if order == orders else bits
        edges = np.flatnonzero(changes(keys))
        in_reference = np.diff(references_before.take(edges))
        shared = np.minimum(in_reference, np.diff(edges.astype(np.int32)) - in_reference)
        firsts = np.searchsorted(edges, pair_starts)
        totals = np.add.reduceat(np.append(shared, np.int32(0)), firsts, dtype=np.int32)[:-1]
        matches[order - 1] = totals * (np.diff(firsts) > 0)
    return matches


def _windows(symbols: Ints, lengths: Ints, orders: int, bits: int) -> Ints:
    """For each symbol: its pair, the window that starts at it, and 1 if it is in the reference."""
    side, pair = np.divmod(np.arange(len(lengths)), len(lengths) // 2)
    ends = lengths.cumsum()
    keys = np.repeat(pair, lengths)
    following = np.append(symbols, np.zeros(orders, np.int64))
    for step in range(orders):
        keys <<= bits
        keys |= following[step : step + len(keys)]
        # The last few windows of a text have run into the next one.
        overrun = np.minimum(lengths, step)
        last = stretches(ends - overrun, overrun)
        keys[last] = keys[last] >> bits << bits | np.repeat(side, overrun)
    keys <<= 1
    keys[ends[len(lengths) // 2 - 1] :] |= 1
    return keys
