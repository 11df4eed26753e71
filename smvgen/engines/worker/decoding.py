"""BDD states and NuSMV's traces -> the values of the names that were asked for.

It works on NuSMV's own pointers. PyNuSMV's wrappers cost more than the checking on a long run,
and `State.get_str_values` walks the text of every DEFINE for every state.
"""

from typing import Any, Dict, Iterable, Iterator, List, Optional, Sequence

from pynusmv import mc
from pynusmv_lower_interface.nusmv.compile.symb_table import symb_table
from pynusmv_lower_interface.nusmv.dd import dd
from pynusmv_lower_interface.nusmv.enc.bdd import bdd as encoding
from pynusmv_lower_interface.nusmv.node import node
from pynusmv_lower_interface.nusmv.trace import trace as traces
from pynusmv_lower_interface.nusmv.utils import utils

Values = Dict[str, str]


class Decoder:
    def __init__(self, fsm: Any, watch: Optional[List[str]]) -> None:
        self.encoding, self.manager = fsm.bddEnc._ptr, fsm.bddEnc.DDmanager._ptr
        self.symbols = utils.NodeList_create()
        # Each watched DEFINE becomes a BDD once, and states are tested against it.
        self.propositions: Dict[str, Any] = {}
        # So is each bit of a watched word: NuSMV would keep a constant for every value it met.
        self.words: Dict[str, List[Any]] = {}
        table, wanted = fsm.bddEnc.symbTable._ptr, set(watch or ())
        layers = symb_table.SymbTable_get_class_layer_names(table, None)
        for symbol in _elements(symb_table.SymbTable_get_layers_sf_symbols(table, layers)):
            name = node.sprint_node(symbol)
            if name in wanted and symb_table.SymbTable_is_symbol_define(table, symbol):
                self.propositions[name] = encoding.BddEnc_expr_to_bdd(self.encoding, symbol, None)
            elif name in wanted and _width(table, symbol):
                bits = (f"{name}[{i}:{i}] = 0ub1_1" for i in range(_width(table, symbol)))
                self.words[name] = [mc.eval_simple_expression(fsm, bit) for bit in bits]
            elif name in wanted or watch is None:
                utils.NodeList_append(self.symbols, symbol)
        self.with_inputs = watch is None
        self.inputs = symb_table.SymbTable_get_layers_i_symbols(table, layers)
        self.variables = symb_table.SymbTable_get_layers_sf_i_vars(table, layers)

    def values(self, state: Any) -> Values:
        values = {
            name: "TRUE" if dd.bdd_leq(self.manager, state, states) else "FALSE"
            for name, states in self.propositions.items()
        }
        for name, bits in self.words.items():
            ones = (i for i, bit in enumerate(bits) if dd.bdd_leq(self.manager, state, bit._ptr))
            values[name] = f"0ud{len(bits)}_{sum(1 << i for i in ones)}"
        if utils.NodeList_get_length(self.symbols):
            values.update(self._assigned(state, self.symbols))
        return values

    def explanation(self, cells: Any) -> Dict[str, Any]:
        """From NuSMV's list of states with the inputs between them, which starts at the end."""
        bdds = [node.node2bdd(item) for item in _items(cells)][::-1]
        return self._path(bdds[::2], [None, *bdds[1::2]])

    def trace(self, trace: Any) -> Dict[str, Any]:
        """From a trace of all the `variables`."""
        states, inputs = [], []
        step = traces.Trace_first_iter(trace)
        while not traces.TraceIter_is_end(step):
            states.append(self._fetch(trace, step, traces.TRACE_ITER_SF_VARS))
            inputs.append(self._fetch(trace, step, traces.TRACE_ITER_I_VARS))
            step = traces.TraceIter_get_next(step)
        return self._path(states, [None, *inputs[1:]])

    def _fetch(self, trace: Any, step: Any, kind: int) -> Any:
        return traces.TraceUtils_fetch_as_bdd(trace, step, kind, self.encoding)

    def _path(self, states: Sequence[Any], inputs: Sequence[Any]) -> Dict[str, Any]:
        values = (
            {**self.values(state), **self._inputs(given)} for state, given in zip(states, inputs)
        )
        # Equal sets of states are one and the same BDD.
        repeats = [i for i, state in enumerate(states[:-1]) if int(state) == int(states[-1])]
        return as_changes(values, repeats)

    def _inputs(self, given: Any) -> Values:
        return self._assigned(given, self.inputs) if given and self.with_inputs else {}

    def _assigned(self, bdd: Any, symbols: Any) -> Values:
        pairs = encoding.BddEnc_assign_symbols(self.encoding, bdd, symbols, 0, None)
        values = {
            node.sprint_node(node.car(pair)): node.sprint_node(node.cdr(pair))
            for pair in _items(pairs)
        }
        node.free_list(pairs)
        return values


def _width(table: Any, variable: Any) -> int:
    """0 unless it is an unsigned word."""
    kind = symb_table.SymbTable_get_var_type(table, variable)
    is_word = symb_table.SymbType_is_unsigned_word(kind)
    return int(symb_table.SymbType_get_word_width(kind)) if is_word else 0


def _items(cells: Any) -> Iterator[Any]:
    while cells is not None:
        yield node.car(cells)
        cells = node.cdr(cells)


def _elements(symbols: Any) -> Iterator[Any]:
    position = utils.NodeList_get_first_iter(symbols)
    while not utils.ListIter_is_end(position):
        yield utils.NodeList_get_elem_at(symbols, position)
        position = utils.ListIter_get_next(position)


def as_changes(states: Iterable[Values], repeats: List[int]) -> Dict[str, Any]:
    changes = []
    before: Values = {}
    for state in states:
        changes.append({name: value for name, value in state.items() if before.get(name) != value})
        before = state
    return {"changes": changes, "repeats": repeats}
