"""The order in which a TZX file's blocks play: jumps, loops and calls."""

from collections.abc import Mapping

from loaders import limits
from loaders.errors import LimitError
from loaders.fields import Fields
from loaders.tape import tzx_blocks as kinds
from loaders.tape.block import Reel

STEERING = (kinds.JUMP, kinds.LOOP_START, kinds.LOOP_END, kinds.CALL, kinds.RETURN, kinds.SELECT)


def playing_order(reel: Reel, steering: Mapping[int, tuple[kinds.Kind, Fields]]) -> list[int]:
    """Follow the steering blocks, given by index. A select block takes none of its choices: the tape plays on."""
    order: list[int] = []
    loops: list[list[int]] = []  # The loop's first block, and the rounds left.
    calls: list[list[int]] = []  # The call block, and how many of its calls have been made.
    astray: set[int] = set()
    index = 0
    while index < len(reel.blocks):
        if len(order) == limits.BLOCKS_PLAYED:
            where = reel.place_of(index)
            raise LimitError(f"{where}: its jumps or loops play more than {len(order):,} blocks, which is the limit")
        order.append(index)
        kind, fields = steering.get(index) or (None, {})
        target = index + 1
        if kind is kinds.JUMP:
            target = index + fields["jump"]
        elif kind is kinds.LOOP_START:
            loops.append([index + 1, fields["repeats"]])
        elif kind is kinds.LOOP_END and loops:
            loops[-1][1] -= 1
            if loops[-1][1] > 0:
                target = loops[-1][0]
            else:
                loops.pop()
        elif kind is kinds.CALL or (kind is kinds.RETURN and calls):
            caller, made = [index, 0] if kind is kinds.CALL else calls.pop()
            jumps = steering[caller][1]["calls"].view("<i2")
            target = caller + (int(jumps[made]) if made < len(jumps) else 1)
            if made < len(jumps):
                calls.append([caller, made + 1])
        if not 0 <= target <= len(reel.blocks):
            astray.add(index)
            target = index + 1
        index = target
    for index in sorted(astray):
        reel.report.faults.append(f"{reel.place_of(index)}: it leads to outside the tape")
    return order
