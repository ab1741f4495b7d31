#!/usr/bin/env python
"""Rebuilds the bundled coastlines from Natural Earth's land at 1:50 million. It needs npm. See docs/data.md."""

import json
import subprocess
import tarfile
import tempfile
from pathlib import Path

import numpy as np

OUTPUT = Path(__file__).parent.parent / "geosearch/web/static/coastlines.json"
PACKAGE = "world-atlas@2.0.2"
STEPS_PER_DEGREE = 50
LEAST_SIDE = 0.1


def rings(topology):
    scale, shift = (topology["transform"][name] for name in ("scale", "translate"))
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
    for polygon in topology["objects"]["land"]["geometries"][0]["arcs"]:
        for ring in polygon:
            yield np.concatenate([arcs[index] if index >= 0 else arcs[~index][::-1] for index in ring])


def flattened(ring):
    """A ring across 180° runs on past it, and one around the pole is closed along the map's edge."""
    ring[:, 0] = np.unwrap(ring[:, 0], period=360)
    goes_round = abs(ring[0, 0] - ring[-1, 0]) > 180
    return np.vstack([ring, (ring[-1, 0], -90), (ring[0, 0], -90)]) if goes_round else ring


def steps(ring):
    """The first point, then each step to the next, as x, y, x, y…"""
    moves = np.diff(np.round(ring * STEPS_PER_DEGREE).astype(int), axis=0, prepend=[[0, 0]])
    return moves[moves.any(axis=1)].ravel().tolist()


with tempfile.TemporaryDirectory() as folder:
    subprocess.run(["npm", "pack", "--silent", PACKAGE], cwd=folder, check=True)
    with tarfile.open(next(Path(folder).glob("*.tgz"))) as package:
        land = json.load(package.extractfile("package/land-50m.json"))
kept = [
    steps(flattened(ring)) for ring in rings(land) if np.ptp(ring, axis=0).max() > LEAST_SIDE and ring[:, 1].max() > -85
]
OUTPUT.write_text(json.dumps({"stepsPerDegree": STEPS_PER_DEGREE, "rings": kept}, separators=(",", ":")) + "\n")
