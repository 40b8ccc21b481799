"""Finding texts by their meaning: a byte for each dimension, and a scan of them all."""

import numpy as np

from claimstream.models.compiled import Array, leaf

_BLOCK = 4096  # rows; the table grows by blocks, so it is never copied


def quantise(vector: Array) -> Array:
    return np.asarray(np.rint(vector * 127 / np.abs(vector).max()), np.int8)


def unit(codes: Array) -> Array:
    vectors = codes.astype(np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


@leaf
def _products(block: Array, query: Array, out: Array) -> None:
    for row in range(len(out)):
        total = np.int32(0)
        for i in range(len(query)):
            total = np.int32(total + np.int32(block[row, i]) * np.int32(query[i]))
        out[row] = total


class VectorIndex:
    def __init__(self, dimensions: int) -> None:
        self._dimensions = dimensions
        self._blocks: list[Array] = []
        self._scales = np.zeros(0, np.float32)

    def set(self, row: int, codes: Array | None) -> None:
        """None clears the row."""
        while row >= len(self._scales):
            self._blocks.append(np.zeros((_BLOCK, self._dimensions), np.int8))
            self._scales = np.append(self._scales, np.zeros(_BLOCK, np.float32))
        self._blocks[row // _BLOCK][row % _BLOCK] = 0 if codes is None else codes
        self._scales[row] = 0 if codes is None else 1 / np.linalg.norm(codes.astype(np.float32))

    def codes(self, rows: list[int]) -> Array:
        return np.array([self._blocks[row // _BLOCK][row % _BLOCK] for row in rows])

    def cosines(self, query: Array, rows: int) -> Array:
        """With each of the first `rows` rows; minus infinity for one that is clear."""
        products = np.empty(rows, np.float32)
        for start in range(0, rows, _BLOCK):
            _products(self._blocks[start // _BLOCK], query, products[start : start + _BLOCK])
        products *= self._scales[:rows]
        products /= np.linalg.norm(query.astype(np.float32))
        products[self._scales[:rows] == 0] = -np.inf
        return products
