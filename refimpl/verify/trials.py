"""Put one case to a candidate, and judge what comes back."""

from typing import NamedTuple

from refimpl.verify import wire
from refimpl.verify.candidates import Candidate, Crashed, Hung
from refimpl.verify.comparison import first_divergence
from refimpl.verify.definition import Answer, Case, Operation

NOT_TRIED, CHANGED = "it was not tried", "it changed its argument"


class Trial(NamedTuple):
    case: Case
    fault: str = ""  # empty for a pass
    got: Answer | None = None  # if numbers came back
    stage: str | None = None  # the first output in which they are wrong
    hung: bool = False
    crashed: bool = False


def request(operation: Operation, case: Case) -> dict[str, object]:
    return {"operation": operation.name, "arguments": wire.encode(operation.named(case.arguments))}


def attempt(candidate: Candidate, operation: Operation, case: Case, single: bool) -> Trial:
    try:
        reply = candidate.ask(request(operation, case))
    except Hung as error:
        return Trial(case, f"it {error}", hung=True)
    except Crashed as error:
        return Trial(case, f"it {error}", crashed=True)
    if reply.get("error") or "result" not in reply:
        return Trial(case, f"it raised {' '.join(str(reply['error']).split()):.300}")
    try:
        got = wire.decode_answer(reply["result"], operation.returns)
    except ValueError as error:
        return Trial(case, f"it {error}")
    if divergence := first_divergence(operation, case, got, operation.expected(case), single):
        return Trial(case, divergence.text, got, divergence.stage)
    if isinstance(changed := reply.get("changed"), list) and changed:
        return Trial(case, f"{CHANGED} {changed[0]}; work on a copy", got)
    return Trial(case, "", got)
