"""The order in which a TZX file's blocks play: jumps, loops and calls."""

from collections.abc import Container, Mapping
from itertools import groupby

from loaders import limits
from loaders.common.fields import Fields
from loaders.sentences import Text
from loaders.tape.formats.tzx import blocks as kinds
from loaders.tape.model import BlockList

FLOW_CONTROL = (kinds.JUMP, kinds.LOOP_START, kinds.LOOP_END, kinds.CALL, kinds.RETURN, kinds.SELECT)


class _Player:
    """A deck that follows a tape's jumps, loops and calls, and notes each block that it plays."""

    def __init__(self, block_list: BlockList, flow_control: Mapping[int, tuple[kinds.Kind, Fields]]) -> None:
        self.block_list, self.flow_control = block_list, flow_control
        self.order: list[int] = []
        self.played: set[int] = set()
        self.astray: set[int] = set()
        """The blocks that lead to outside the tape."""
        self._loops: list[list[int]] = []  # The loop's first block, and the rounds left.
        self._calls: list[list[int]] = []  # The call block, and how many of its calls have been made.

    def _target(self, index: int) -> int:
        """Return the index of the block that plays after this one. At a menu, the tape plays on."""
        kind, fields = self.flow_control.get(index) or (None, {})
        loops, calls = self._loops, self._calls
        if kind is kinds.JUMP:
            return index + int(fields["jump"])
        if kind is kinds.LOOP_START:
            loops.append([index + 1, fields["repeats"]])
        elif kind is kinds.LOOP_END and loops:
            loops[-1][1] -= 1
            if loops[-1][1] > 0:
                return loops[-1][0]
            loops.pop()
        elif kind is kinds.CALL or (kind is kinds.RETURN and calls):
            caller, made = [index, 0] if kind is kinds.CALL else calls.pop()
            jumps = self.flow_control[caller][1]["calls"].view("<i2")
            if made == len(jumps):
                return caller + 1
            calls.append([caller, made + 1])
            return caller + int(jumps[made])
        return index + 1

    def play(self, index: int, ends: Container[int]) -> None:
        """Play from a block to the end of the tape, or until one of these blocks comes round again."""
        self._loops, self._calls = [], []
        while index < len(self.block_list.blocks) and not (index in ends and index in self.played):
            if len(self.order) == limits.BLOCKS_PLAYED:
                raise limits.BLOCKS_PLAYED.error(self.block_list.place_of(index))
            self.order.append(index)
            self.played.add(index)
            if not 0 <= (target := self._target(index)) <= len(self.block_list.blocks):
                self.astray.add(index)
                target = index + 1
            index = target


def playing_order(block_list: BlockList, flow_control: Mapping[int, tuple[kinds.Kind, Fields]]) -> list[int]:
    """Return the indexes of the blocks as they play, given the fields of those that control the flow.

    The default way comes first. What it passes over is still the tape's, so each other choice of a menu follows, and
    then any data that nothing leads to.
    """
    blocks, player = block_list.blocks, _Player(block_list, flow_control)
    menus = {index: fields for index, (kind, fields) in flow_control.items() if kind is kinds.SELECT}
    player.play(0, menus)
    for start in (index + jump for index, fields in menus.items() for jump in kinds.choices(fields)):
        if 0 <= start < len(blocks) and start not in player.played:
            player.play(start, menus)
    for is_played, run in groupby(range(len(blocks)), player.played.__contains__):
        passed = [index for index in run if not blocks[index].is_flow_control]
        if not is_played and any(blocks[index].data for index in passed):
            player.order += passed
    for index in sorted(player.astray):
        block_list.report.fault(Text("it leads to outside the tape"), block_list.place_of(index))
    return player.order
