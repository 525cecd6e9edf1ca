"""Counts the findings, and prints them."""

from __future__ import annotations

from collections import Counter

from dimensions import DIMENSIONS, Recipe
from hosts import HOSTS
from oracle import Verdict
from trial import Finding


def describe(number: int, recipe: Recipe, findings: list[Finding]) -> str:
    lines = [f"project {number}: {recipe}"]
    for finding in findings:
        judgement = finding.judgement
        evidence = " ".join(judgement.evidence.split())[:400]
        lines.append(f"  {judgement.verdict.value} ({finding.host}, {finding.twin}): {evidence}")
    return "\n".join(lines)


class Tally:
    def __init__(self) -> None:
        self.projects = 0
        self.faulty: list[int] = []
        self._verdicts: Counter[tuple[str, Verdict]] = Counter()
        self._causes: Counter[tuple[str, str]] = Counter()
        self._values: Counter[tuple[str, str]] = Counter()
        self._faulty_values: Counter[tuple[str, str]] = Counter()

    def add(self, number: int, recipe: Recipe, findings: list[Finding]) -> None:
        self.projects += 1
        self._values.update(recipe.values())
        if any(finding.judgement.verdict.is_fault for finding in findings):
            self.faulty.append(number)
            self._faulty_values.update(recipe.values())
        for finding in findings:
            self._verdicts[finding.host, finding.judgement.verdict] += 1
            if finding.judgement.verdict is Verdict.LOUD:
                self._causes[finding.host, finding.judgement.cause] += 1

    def print_counts(self) -> None:
        print(f"\n{'runs':44}" + "".join(f"{host:>14}" for host in HOSTS))
        for verdict in Verdict:
            _print_row(verdict.value, [self._verdicts[host, verdict] for host in HOSTS])
        if self._causes:
            print("loud, by cause")
        for cause in sorted({cause for _, cause in self._causes}):
            _print_row(cause, [self._causes[host, cause] for host in HOSTS])

    def print_suspects(self) -> None:
        """Shows which values go with faults, as a first hint at their causes."""
        print("\nprojects with a fault, of those with each value")
        for name, values in DIMENSIONS.items():
            keys = [(name, value.name) for value in values]
            shares = (f"{key[1]} {self._faulty_values[key]}/{self._values[key]}" for key in keys)
            print(f"  {name}: {', '.join(shares)}")


def _print_row(label: str, counts: list[int]) -> None:
    print(f"  {label:42}" + "".join(f"{count:14}" for count in counts))
