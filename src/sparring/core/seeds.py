"""Seeds that are the same in every process, on every machine."""

import hashlib


def derive(seed: int, *purpose: int | str) -> int:
    """A 63-bit seed for one purpose. It is a hash, so it tells nothing about its siblings."""
    digest = hashlib.blake2b(repr((seed, *purpose)).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1
