"""BDD states -> the values of the names that were asked for."""

from typing import Any, Dict, Iterable, Iterator, List, Optional, Sequence

from pynusmv_lower_interface.nusmv.compile.symb_table import symb_table
from pynusmv_lower_interface.nusmv.dd import dd
from pynusmv_lower_interface.nusmv.enc.bdd import bdd as encoding
from pynusmv_lower_interface.nusmv.node import node
from pynusmv_lower_interface.nusmv.utils import utils


class Decoder:
    """`State.get_str_values` walks the text of every DEFINE for every state, which takes minutes
    on a long run. So each watched DEFINE becomes a BDD once, and states are tested against it.
    """

    def __init__(self, fsm: Any, watch: Optional[List[str]]) -> None:
        self.encoding, self.manager = fsm.bddEnc._ptr, fsm.bddEnc.DDmanager._ptr
        self.with_inputs = watch is None
        self.symbols = utils.NodeList_create()
        self.propositions: Dict[str, Any] = {}
        table, wanted = fsm.bddEnc.symbTable._ptr, set(watch or ())
        for symbol in _state_symbols(table):
            name = node.sprint_node(symbol)
            if name in wanted and symb_table.SymbTable_is_symbol_define(table, symbol):
                self.propositions[name] = encoding.BddEnc_expr_to_bdd(self.encoding, symbol, None)
            elif name in wanted or watch is None:
                utils.NodeList_append(self.symbols, symbol)

    def values(self, state: Any) -> Dict[str, str]:
        values = {
            name: "TRUE" if dd.bdd_leq(self.manager, state._ptr, states) else "FALSE"
            for name, states in self.propositions.items()
        }
        head = rest = encoding.BddEnc_assign_symbols(
            self.encoding, state._ptr, self.symbols, 0, None
        )
        while rest:
            pair = node.car(rest)
            values[node.sprint_node(node.car(pair))] = node.sprint_node(node.cdr(pair))
            rest = node.cdr(rest)
        node.free_list(head)
        return values

    def path(self, path: Sequence[Any]) -> Dict[str, Any]:
        """From states with the inputs between them."""
        states = list(path[::2])
        inputs = [None, *path[1::2]] if self.with_inputs else [None] * len(states)
        values = (
            {**self.values(state), **({} if given is None else given.get_str_values())}
            for state, given in zip(states, inputs)
        )
        return as_changes(values, repeats(states))


def repeats(states: Sequence[Any]) -> List[int]:
    return [position for position, state in enumerate(states[:-1]) if state == states[-1]]


def _state_symbols(table: Any) -> Iterator[Any]:
    layers = symb_table.SymbTable_get_class_layer_names(table, None)
    symbols = symb_table.SymbTable_get_layers_sf_symbols(table, layers)
    position = utils.NodeList_get_first_iter(symbols)
    while not utils.ListIter_is_end(position):
        yield utils.NodeList_get_elem_at(symbols, position)
        position = utils.ListIter_get_next(position)
    utils.NodeList_destroy(symbols)


def as_changes(states: Iterable[Dict[str, str]], repeated: List[int]) -> Dict[str, Any]:
    changes = []
    before: Dict[str, str] = {}
    for state in states:
        changes.append({name: value for name, value in state.items() if before.get(name) != value})
        before = state
    return {"changes": changes, "repeats": repeated}
