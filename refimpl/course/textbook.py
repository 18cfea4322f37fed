"""Three discrete hidden Markov models that other courses use, so that answers can be compared."""

import numpy as np

from refimpl.arrays import Indices
from refimpl.learning.hmm import DiscreteHMM


def symbols(digits: str) -> Indices:
    """Digits that count from 1, as symbols that count from 0."""
    return np.array([int(digit) - 1 for digit in digits])


# Russell and Norvig, "Artificial Intelligence: A Modern Approach". The states are rain and dry,
# and the symbols are umbrella and none.
UMBRELLA = DiscreteHMM(
    start=np.array([0.5, 0.5]),
    transition=np.array([[0.7, 0.3], [0.3, 0.7]]),
    emission=np.array([[0.9, 0.1], [0.2, 0.8]]),
)
WEEK = symbols("11211")

# Durbin, Eddy, Krogh and Mitchison, "Biological Sequence Analysis", section 3.2. The states are a
# fair die and a loaded one. The rolls are those of their Fig. 3.5.
CASINO = DiscreteHMM(
    start=np.array([0.5, 0.5]),
    transition=np.array([[0.95, 0.05], [0.1, 0.9]]),
    emission=np.array([6 * [1 / 6], 5 * [0.1] + [0.5]]),
)
ROLLS = symbols(
    "315116246446644245311321631164152133625144543631656626566666"
    "651166453132651245636664631636663162326455236266666625151631"
    "222555441666566563564324364131513465146353411126414626253356"
    "366163666466232534413661661163252562462255265252266435353336"
    "233121625364414432335163243633665562466662632666612355245242"
)

# Eisner, "An interactive spreadsheet for teaching the forward-backward algorithm" (2002). The
# states are a cold day and a hot one, and the symbols are 1 to 3 ice creams. His model can also
# stop, which here is a third state that emits a fourth symbol.
WEATHER = DiscreteHMM(
    start=np.array([0.5, 0.5, 0]),
    transition=np.array([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0, 0, 1]]),
    emission=np.array([[0.7, 0.2, 0.1, 0], [0.1, 0.2, 0.7, 0], [0, 0, 0, 1]]),
)
DIARY = symbols("233232322313311121113121112332322" + "4")
