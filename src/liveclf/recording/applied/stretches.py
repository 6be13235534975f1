"""Apply edits to blocks and exclusions."""

from liveclf.recording.annotation import BASELINE_BLOCK, Annotation, Span, declared_register
from liveclf.recording.draft import Draft
from liveclf.recording.edits import AddBlock, AddExclusion, Edit, RemoveBlock, RemoveExclusion
from liveclf.recording.textgrid import GAP, Interval


def correct_stretches(annotation: Annotation, edits: list[Edit], draft: Draft) -> bool:
    """Returns whether any changed."""
    drafted_blocks = draft.tiers["blocks"]
    drafted_exclusions = [entry for entry in draft.tiers["excluded"] if entry.label != GAP]
    blocks = _stretches(drafted_blocks, edits, AddBlock, RemoveBlock)
    exclusions = _stretches(drafted_exclusions, edits, AddExclusion, RemoveExclusion)
    if blocks != drafted_blocks:
        annotation.blocks = list(map(_block, blocks))
    if exclusions != drafted_exclusions:
        annotation.excluded = [Span(*entry) for entry in exclusions]
    return blocks != drafted_blocks or exclusions != drafted_exclusions


def _block(entry: Interval) -> Span:
    register = "adult" if entry.label == BASELINE_BLOCK else declared_register(entry.label)
    return Span(*entry, register)


def _stretches(
    stretches: list[Interval],
    edits: list[Edit],
    add: type[AddBlock | AddExclusion],
    remove: type[RemoveBlock | RemoveExclusion],
) -> list[Interval]:
    """Where two overlap, the shorter interrupts the longer, so that neither is lost."""
    for edit in edits:
        if isinstance(edit, (add, remove)):
            namesakes = [entry for entry in stretches if entry.label == edit.stretch.label]
            others = [entry for entry in stretches if entry.label != edit.stretch.label]
            stretches = others + _without(namesakes, edit.stretch)
            if isinstance(edit, add):
                stretches.append(edit.stretch)
    disjoint: list[Interval] = []
    for entry in sorted(stretches, key=lambda entry: entry.end - entry.start, reverse=True):
        disjoint = [*_without(disjoint, entry), entry]
    return sorted(disjoint)


def _without(stretches: list[Interval], hole: Interval) -> list[Interval]:
    pieces = []
    for start, end, label in stretches:
        pieces.append(Interval(start, min(end, hole.start), label))
        pieces.append(Interval(max(start, hole.end), end, label))
    return [piece for piece in pieces if piece.start < piece.end]
