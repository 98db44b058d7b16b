"""What checking a plugin found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    rule: str
    problem: str = ""
    """What went wrong and what to change. Empty if the rule holds."""


@dataclass(frozen=True)
class Examination:
    name: str
    verdicts: tuple[Verdict, ...]
    speeds: dict[str, float]
    """Documents a second of processor time, by step. The made-up ones have about 25 tokens."""

    @property
    def failures(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.problem]

    def __str__(self) -> str:
        lines = [
            f"FAIL  {each.rule}\n      {each.problem}" if each.problem else f"ok    {each.rule}"
            for each in self.verdicts
        ]
        lines += [f"{step}: {rate:,.0f} documents/s" for step, rate in self.speeds.items()]
        return "\n".join(lines)
