import itertools
import re
from pathlib import Path

import numpy as np
import pytest

SOURCE = Path(__file__).parents[2] / "frontend/src/ui/colours.tsx"

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHTS = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def lab(colour, sight):
    rgb = np.array(list(bytes.fromhex(colour))) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    x, y, z = np.cbrt(TO_XYZ @ (sight @ linear).clip(0, 1) / TO_XYZ.sum(1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("sight", SIGHTS)
def test_players_colours_stay_apart(sight):
    """By CIE76, on which a difference of about 2 can just be seen."""
    listed = re.search(r"COLOURS = \[(.*?)\]", SOURCE.read_text(encoding="utf-8"), re.DOTALL)[1]
    seen = [lab(colour, SIGHTS[sight]) for colour in re.findall(r"#(\w{6})", listed)]
    assert len(seen) == 8
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > 20
    assert np.linalg.norm(seen[0] - seen[1]) > 60
