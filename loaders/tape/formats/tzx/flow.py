"""The order in which a TZX file's blocks play: jumps, loops and calls."""

from collections.abc import Mapping

from loaders import limits
from loaders.common.fields import Fields
from loaders.errors import LimitError
from loaders.tape.formats.tzx import blocks as kinds
from loaders.tape.model import BlockList

FLOW_CONTROL = (kinds.JUMP, kinds.LOOP_START, kinds.LOOP_END, kinds.CALL, kinds.RETURN, kinds.SELECT)


def playing_order(block_list: BlockList, flow_control: Mapping[int, tuple[kinds.Kind, Fields]]) -> list[int]:
    """Follow the flow_control blocks, given by index. A select block takes none of its choices: the tape plays on."""
    order: list[int] = []
    loops: list[list[int]] = []  # The loop's first block, and the rounds left.
    calls: list[list[int]] = []  # The call block, and how many of its calls have been made.
    astray: set[int] = set()
    index = 0
    while index < len(block_list.blocks):
        if len(order) == limits.BLOCKS_PLAYED:
            where = block_list.place_of(index)
            raise LimitError(f"{where}: its jumps or loops play more than {len(order):,} blocks, which is the limit")
        order.append(index)
        kind, fields = flow_control.get(index) or (None, {})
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
            jumps = flow_control[caller][1]["calls"].view("<i2")
            target = caller + (int(jumps[made]) if made < len(jumps) else 1)
            if made < len(jumps):
                calls.append([caller, made + 1])
        if not 0 <= target <= len(block_list.blocks):
            astray.add(index)
            target = index + 1
        index = target
    for index in sorted(astray):
        block_list.report.faults.append(f"{block_list.place_of(index)}: it leads to outside the tape")
    return order
