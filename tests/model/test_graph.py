import pytest

from smvgen.engines.protocol import Question
from smvgen.errors import DeadlockError
from smvgen.model.rendering import render_graph

AFTER_THE_END = "TRANS next(action) = allocate & ended -> next(ended & !changed);"
# For each spec, an edit of the graph that must make it false.
BREAKS = {
    "ended_stays_ended": ("next(ended & !changed)", "next(!changed)"),
    "nothing_moves_after_the_end": ("next(ended & !changed)", "next(ended)"),
    "ending_is_always_possible": (AFTER_THE_END, "INVAR !conv;"),
    "compare_changes_nothing": ("next(rs[0]) = rs[0]", "TRUE"),
    "allocate_can_change_all": (AFTER_THE_END, AFTER_THE_END + "INVAR !rs[1];"),
    "may_pass_quietly": (
        AFTER_THE_END,
        AFTER_THE_END + "INVAR action = allocate -> changed | ended;",
    ),
    "may_stop_while_moving": (AFTER_THE_END, AFTER_THE_END + "INVAR conv -> !changed;"),
    "may_finish_a_piece": (AFTER_THE_END, AFTER_THE_END + "INVAR conv -> deal;"),
    "allocate_handles_all": ("-> next(deal);", "-> TRUE;"),
}


@pytest.mark.parametrize("growing", [False, True])
def test_each_spec_holds_and_can_fail(symbolic_engine, growing):
    smv = render_graph(3, growing)
    specs = symbolic_engine.ask(Question(smv)).specs
    assert len(specs) == len(BREAKS) - 1
    for spec in specs:
        assert spec.holds
        broken = symbolic_engine.ask(Question(smv.replace(*BREAKS[spec.name]))).specs
        assert spec.name in [answer.name for answer in broken if answer.holds is False]


def test_a_deadlock_is_found(symbolic_engine):
    with pytest.raises(DeadlockError):
        symbolic_engine.ask(Question(render_graph(3) + "TRANS !ended;"))


@pytest.mark.parametrize("k", [1, 5, 60, 1100])
def test_states_are_counted_exactly(pynusmv, k):
    # Two actions, conv free and any rs: besides g0 if deal must hold, else with deal free too.
    for growing, expected in ((False, 4 * 2**k + 1), (True, 8 * 2**k)):
        answer = pynusmv.ask(Question(render_graph(k, growing), count_states=True))
        assert answer.reachable_states == expected
