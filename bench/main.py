"""Runs the benchmarks named on the command line, or all of them, and prints Markdown tables."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bindings
import classics
import collage
import director
import features
import fidelity
import fixtures
import framing
import gl
import hard
import interfaces
import matching
import molecules
import peers
import products
import python_hosts
import python_times
import reflections
import release
import scaling
import secondary
import shape
import sizes
import speed
import stage
import volumes

BENCHMARKS: dict[str, Callable[[Path], None]] = {
    "fidelity": fidelity.run,
    "up": framing.print_up,
    "view": framing.print_view_cost,
    "shape": shape.run,
    "loops": shape.print_loops,
    "hard": hard.run,
    "collage": collage.print_shape,
    "collage-hard": collage.print_hard_cases,
    "collage-times": collage.print_times,
    "recovery": lambda _: director.print_recovery(),
    "walks": lambda _: director.print_walks(),
    "steps": lambda _: director.print_steps(),
    "features": lambda _: features.run(),
    "matching": matching.run,
    "classics": classics.run,
    "products": products.run,
    "fixtures": fixtures.run,
    "stage": stage.run,
    "gl": gl.run,
    "bindings": bindings.run,
    "python": python_times.run,
    "vtk-pymol": python_hosts.print_likenesses,
    "pulse": python_hosts.print_pulses,
    "times": lambda _: speed.print_times(),
    "kernel": lambda _: speed.print_kernel(),
    "interfaces": interfaces.run,
    "goal-times": lambda _: speed.print_goal_times(),
    "gains": lambda _: speed.print_gains(),
    "paper-gains": lambda _: speed.print_paper_gains(),
    "memory": sizes.print_memory,
    "stills": peers.print_stills,
    "films": peers.print_films,
    "release": release.run,
    "cycles": reflections.run,
    "triangles": scaling.print_triangles,
    "threads": scaling.print_threads,
    "growth": sizes.print_growth,
    "volumes": volumes.print_growth,
    "pymol": molecules.print_beside_pymol,
    "dssp": secondary.run,
    "assemblies": molecules.print_growth,
}

if not set(sys.argv[1:]) <= set(BENCHMARKS):
    sys.exit("choose from: " + " ".join(BENCHMARKS))
with tempfile.TemporaryDirectory() as folder:
    for name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[name](Path(folder))
