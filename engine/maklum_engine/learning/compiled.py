"""The numba-compiled kernels. Importing this module compiles them or loads them from numba's disk cache."""

import numpy as np

from maklum_engine import observation, sowing
from maklum_engine.jit import compile_function
from maklum_engine.learning import kernels

_MODULES = sowing, observation, kernels
_INT8_1D, _INT8_2D, _INT8_3D = (np.empty((1,) * dimension_count, np.int8) for dimension_count in (1, 2, 3))
_BOOL_1D, _BOOL_2D = np.empty(1, np.bool), np.empty((1, 1), np.bool)
_ACTIONS = np.empty(1, np.int64)

find_illegal_action = compile_function(kernels.find_illegal_action, _MODULES, (_INT8_2D, _ACTIONS))
apply_actions = compile_function(
    kernels.apply_actions, _MODULES, (_INT8_2D, 0, _ACTIONS, _INT8_2D, 0, _BOOL_1D, _INT8_2D)
)
write_observations = compile_function(kernels.write_observations, _MODULES, (_INT8_2D, _INT8_1D, _INT8_2D, _BOOL_2D))
write_afterstates = compile_function(kernels.write_afterstates, _MODULES, (_INT8_2D, 0, _INT8_1D, _INT8_3D))
write_random_actions = compile_function(kernels.write_random_actions, _MODULES, (_INT8_2D, np.empty(1), _ACTIONS))
