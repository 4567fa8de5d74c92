"""Samplers written in the source, which must be ones that `createSampler` could have made."""

from webcl._language.ctype import SAMPLER
from webcl._language.reader import libclang
from webcl._language.reader.environment import ADDRESS_MODES, COORDINATE_MODES, FILTER_MODES
from webcl._language.reader.libclang import Node
from webcl._language.reader.scope import Scope
from webcl._language.tree import Symbol

_LEGAL = {
    coordinate_bits | address_bits | filter_bits: f"{coordinates} | {address} | {filter}"
    for coordinates, coordinate_bits in COORDINATE_MODES.items()
    for address, address_bits in ADDRESS_MODES.items()
    for filter, filter_bits in [*FILTER_MODES.items(), ("CLK_FILTER_NEAREST", 0)]
    if coordinate_bits or "REPEAT" not in address
}


def read_sampler(scope: Scope, flags: Node) -> Symbol:
    """The sampler that an integer constant describes."""
    value = libclang.evaluate(flags.cursor)
    if not isinstance(value, int) or value not in _LEGAL:
        message = (
            "a sampler needs constant flags with exactly one CLK_ADDRESS_ mode, "
            "and CLK_NORMALIZED_COORDS_TRUE if that mode repeats"
        )
        raise scope.violation(flags, message)
    return Symbol(SAMPLER, _LEGAL[value])
