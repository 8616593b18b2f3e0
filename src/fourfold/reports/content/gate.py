"""The verdict on each requirement."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold.errors import has_code
from fourfold.reports.content.estimate_grids import interval_heading, interval_of
from fourfold.reports.document import Block, Document, Grid, Paragraph, Remark, Section
from fourfold.results.difference import Difference
from fourfold.results.gate import FAIL, PASS, UNDECIDED, Check, Gate
from fourfold.wording import counted, figure, listing, percent

_FEW_CHECKS = 20
_FEW_ROWS = 3
_WORDS = {PASS: "pass", FAIL: "FAIL", UNDECIDED: "undecided"}


def add_gate(document: Document, gate: Gate) -> None:
    if len(gate.checks) + len(gate.passed_over) > _FEW_CHECKS:
        # In a terminal, the verdict must not drown in the tables of many groups.
        document.sections = [Section(each.title, list(map(_cut, each.blocks))) for each in document.sections]
    document.notes += _doubt_notes(gate, document.notes)
    document.closing.append(Section("Requirements", gate_blocks(gate, document.notes)))
    document.extras["gate"] = {"verdict": gate.verdict, "checks": [check.record() for check in gate.checks]}
    if gate.min_rows is not None:
        passed_over = [check.record() for check in gate.passed_over]
        document.extras["gate"] |= {"min_rows": gate.min_rows, "passed_over": passed_over}
    document.results.append(gate)
    document.exit_code = gate.exit_code


def _cut(block: Block) -> Block:
    if isinstance(block, Grid) and block.most_rows is not None and len(block.rows) > _FEW_CHECKS:
        return replace(block, most_rows=min(block.most_rows, _FEW_ROWS))
    return block


def _shown(gate: Gate) -> int:
    """How many rows a terminal shows: of many checks, the failures and then a few."""
    if len(gate.checks) <= _FEW_CHECKS:
        return len(gate.checks)
    return min(len(gate.failures) + _FEW_ROWS, _FEW_CHECKS)


def _passed_over(gate: Gate) -> list[Block]:
    if not gate.passed_over:
        return []
    groups = dict.fromkeys(check.measured["group"] for check in gate.passed_over)
    text = (
        f"Passed over, as undecided on fewer than {counted(gate.min_rows or 0, 'row')} (for recall, "
        f"positives; for AUC, the rarer class) or on one cluster: {listing(groups, _FEW_CHECKS)}."
    )
    return [Remark(text + (" The JSON output has all." if len(groups) > _FEW_CHECKS else ""))]


def _doubt_notes(gate: Gate, known: Sequence[str]) -> list[str]:
    notes = dict.fromkeys(check.doubt.note for check in gate.checks if check.doubt)
    return [note for note in notes if note not in known and not has_code(note, "unpredicted")]


def gate_blocks(gate: Gate, known: Sequence[str] = ()) -> list[Block]:
    """`known` are the notes that the reader has been shown already."""
    checks = sorted(gate.checks, key=lambda check: (FAIL, UNDECIDED, PASS).index(check.verdict))
    rows = [
        [
            check.requirement,
            _subject(check),
            figure(check.estimate.value),
            interval_of(check.measured),
            _WORDS[check.verdict],
        ]
        for check in checks
    ]
    header = [
        "Requirement",
        "For",
        "Value",
        interval_heading(checks[0].measured["confidence"]),
        "Verdict",
    ]
    open_ = [check for check in checks if check.verdict == UNDECIDED]
    explained = open_[: _FEW_ROWS if len(checks) > _FEW_CHECKS else None]
    reasons = [Remark(f"{check.requirement} for {_subject(check)}: {check.reason}.") for check in explained]
    if len(open_) > len(explained):
        reasons.append(Remark(f"And {len(open_) - len(explained):,} more; the JSON output has all."))
    reasons += map(Remark, _doubt_notes(gate, known))
    measured = [check.measured for check in checks]
    grid = Grid(header, rows, "llrrl", most_rows=_shown(gate), other_estimates=measured)
    return [grid, *reasons, *_passed_over(gate), Paragraph(verdict_line(gate))]


def verdict_line(gate: Gate) -> str:
    total = counted(len(gate.checks), "check")
    alike = sum(check.verdict == gate.verdict for check in gate.checks)
    undecided = [check for check in gate.checks if check.verdict == UNDECIDED]
    why = " or ".join(
        dict.fromkeys(check.doubt.brief if check.doubt else "too little data" for check in undecided)
    )
    line = {
        PASS: f"PASS: {alike:,} of {total} met by the whole interval.",
        FAIL: f"FAIL: {alike:,} of {total} failed.",
        UNDECIDED: f"UNDECIDED: {why} for {alike:,} of {total}.",
    }[gate.verdict]
    return f"{line} {len(gate.passed_over):,} more passed over." if gate.passed_over else line


def _subject(check: Check) -> str:
    label, group, prevalence = (check.measured[key] for key in ("label", "group", "prevalence"))
    is_of_raters = check.estimate.statistic.metric.family in ("ratings", "consensus", "agreement")
    model = check.estimate.model if isinstance(check.estimate, Difference) or is_of_raters else None
    # A variant is named where the requirement itself left it open.
    variant = None if "(" in check.requirement else check.estimate.variant
    parts = [str(part) for part in (model, label, group, variant) if part is not None]
    return (", ".join(parts) or "all rows") + ("" if prevalence is None else f" at {percent(prevalence)}")
