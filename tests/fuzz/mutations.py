"""Ways to damage a sample."""

import json

ODD_VALUES = [None, True, "", "x", "\ud800", [], {}, [[]], 0, 1, -1, 2, 7, 0.5, 255, 65_536]
ODD_VALUES += [2**31 - 1, 2**31, -(2**31), 2**63, 10**30, 1e308, float("nan"), float("inf")]
ODD_BYTES = [b"\0", b"\xff" * 4, b"\xef\xbb\xbf", b"\xff\xfe", b"\r\n", b"-", b"0", b"9" * 5000]
ODD_BYTES += [b"[" * 5000, b"nan", "٣²".encode(), b'"', b",", b"1e9"]


def of_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 5))):
        at, other = rng.randint(0, len(data)), rng.randint(0, len(data))
        end = at + rng.choice((0, 1, 1, 4, len(data)))
        data[at:end] = rng.choice(
            (b"", rng.randbytes(min(end - at, 40)), rng.choice(ODD_BYTES), data[other : other + 40])
        )
    return bytes(data)


def of_json(data, rng):
    """Mostly still JSON, so that it reaches the checks behind the syntax."""
    if rng.random() < 0.2:
        return of_bytes(data, rng)
    value = json.loads(data)
    for _ in range(rng.choice((1, 1, 2, 3))):
        value = _changed(value, rng)
    return json.dumps(value).encode()


def _changed(value, rng):
    if isinstance(value, list | dict) and value and rng.random() < 0.93:
        value = value.copy()
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if (roll := rng.random()) < 0.1:
            del value[key]
        elif roll < 0.2 and isinstance(value, list):
            value.append(value[key])
        else:
            value[key] = _changed(value[key], rng)
        return value
    if type(value) is int and rng.random() < 0.5:
        return value + rng.randint(-3, 3)
    if isinstance(value, str) and value and rng.random() < 0.5:
        at = rng.randrange(len(value))
        return value[:at] + rng.choice("AQz/+0") + value[at + 1 :]
    return rng.choice(ODD_VALUES)
