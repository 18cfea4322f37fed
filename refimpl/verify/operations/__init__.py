"""Every operation that can be checked. To add one, define it and list it in its module."""

from refimpl.verify.definition import Arguments
from refimpl.verify.operations import (
    affinities,
    clustering,
    detection,
    inference,
    mixtures,
    sequence_mixtures,
    subspaces,
    training,
    vision,
)

OPERATIONS = {
    operation.name: operation
    for module in (
        mixtures,
        inference,
        training,
        sequence_mixtures,
        affinities,
        subspaces,
        clustering,
        vision,
        detection,
    )
    for operation in module.OPERATIONS
}


def arguments_of(operation: str, case: str) -> Arguments:
    """The arguments of one case, by its name."""
    return {each.name: each.arguments for each in OPERATIONS[operation].cases()}[case]
