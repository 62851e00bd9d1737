"""Timing things in turn, and printing tables as Markdown."""

import statistics
import time


def in_turn(actions, rounds):
    """The median seconds of each action. They take turns, so that other load falls on all alike."""
    samples = [[] for _ in actions]
    for _ in range(rounds + 1):
        for taken, action in zip(samples, actions, strict=True):
            start = time.perf_counter()
            action()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in samples]


def heading(*columns):
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def ms(seconds):
    return f"{seconds * 1000:,.{0 if abs(seconds) >= 0.01 else 1}f} ms"
