"""The engine's replay data in the active language."""

from functools import partial

from django.utils.translation import gettext

from maklum_engine import replay_data
from maklum_engine.replay_data import get_seat_names as get_seat_names

serialize_replay = partial(replay_data.serialize_replay, translate=gettext)
describe_result = partial(replay_data.describe_result, translate=gettext)
