"""The numba-compiled search. Importing this module compiles it or loads it from numba's disk cache."""

from array import array

from maklum_engine import sowing
from maklum_engine.jit import compile_function
from maklum_engine.search import alphabeta, evaluation

run_iterative_deepening = compile_function(
    alphabeta.run_iterative_deepening,
    (sowing, evaluation, alphabeta),
    (array("q"), array("q"), array("q"), array("q"), 0, evaluation.get_weights(0), 0, 0, 0),
)
