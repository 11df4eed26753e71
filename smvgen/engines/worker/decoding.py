"""BDD states -> the values of the names that were asked for."""

from typing import Any, Dict, List, Optional, Sequence

from pynusmv_lower_interface.nusmv.compile.symb_table import symb_table
from pynusmv_lower_interface.nusmv.enc.bdd import bdd as encoding
from pynusmv_lower_interface.nusmv.node import node
from pynusmv_lower_interface.nusmv.utils import utils


class Decoder:
    """`State.get_str_values` evaluates every DEFINE, which is slow with thousands of them."""

    def __init__(self, fsm: Any, watch: Optional[List[str]]) -> None:
        self.encoding = fsm.bddEnc
        self.with_inputs = watch is None
        table = self.encoding.symbTable._ptr
        layers = symb_table.SymbTable_get_class_layer_names(table, None)
        symbols = symb_table.SymbTable_get_layers_sf_symbols(table, layers)
        self.symbols = utils.NodeList_create()
        wanted = set(watch or ())
        position = utils.NodeList_get_first_iter(symbols)
        while not utils.ListIter_is_end(position):
            symbol = utils.NodeList_get_elem_at(symbols, position)
            if watch is None or node.sprint_node(symbol) in wanted:
                utils.NodeList_append(self.symbols, symbol)
            position = utils.ListIter_get_next(position)
        utils.NodeList_destroy(symbols)

    def values(self, state: Any) -> Dict[str, str]:
        head = encoding.BddEnc_assign_symbols(self.encoding._ptr, state._ptr, self.symbols, 0, None)
        values = {}
        rest = head
        while rest:
            pair = node.car(rest)
            values[node.sprint_node(node.car(pair))] = node.sprint_node(node.cdr(pair))
            rest = node.cdr(rest)
        node.free_list(head)
        return values

    def path(self, path: Sequence[Any]) -> Dict[str, Any]:
        """From states with the inputs between them."""
        states = list(path[::2])
        values = [self.values(state) for state in states]
        if self.with_inputs:
            for later, inputs in zip(values[1:], path[1::2]):
                later.update(inputs.get_str_values())
        first_seen = states.index(states[-1])
        return as_changes(values, first_seen if first_seen < len(states) - 1 else None)


def as_changes(states: List[Dict[str, str]], loop: Optional[int]) -> Dict[str, Any]:
    changes = [
        {name: value for name, value in state.items() if before.get(name) != value}
        for before, state in zip([{}, *states], states)
    ]
    return {"changes": changes, "loop": loop}
