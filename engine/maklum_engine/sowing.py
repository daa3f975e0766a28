"""The single implementation of sowing, shared by the referee, the bot kit, the viewer and the compiled search.

The functions mutate a `State` in place: 16 cups clockwise from South's pit 1, then the chooser, then the seed count
and cup index of a hand that is waiting in the town race. They use only the subset of Python that numba compiles.
"""

SOUTH, NORTH, BOTH, NOBODY = 0, 1, 2, 3

PITS = 7
CUPS = 16
SEEDS = 98
SOUTH_STORE, NORTH_STORE = 7, 15
CHOOSER, HAND, HAND_AT = 16, 17, 18

RACE, STORE_AGAIN, CAPTURE_AGAIN, CAPTURE_TAKES_LAST, PASS_WHEN_EMPTY, SWEEP_LEFTOVERS = 1, 2, 4, 8, 16, 32

# An event is (kind, seat, cup, seeds). Seeds go from cup to hand, from hand to cup, or from cup to store.
LIFT, DROP, CAPTURE, SWEEP = 0, 1, 2, 3

# The action of a hand after a tick of the race.
_SOW, _CHOOSE, _STOP, _DEAD_IN_OWN_ROW = 0, 1, 2, 3

type State = list[int]
type Events = list[tuple[int, int, int, int]] | None


def create_initial_state(row: tuple[int, ...], switches: int) -> State:
    return [*row, 0, *row, 0, BOTH if switches & RACE else SOUTH, 0, 0]


def apply_choice(state: State, switches: int, south_pit: int, north_pit: int, events: Events) -> None:
    """Apply legal pits (1 to 7; 0 for a seat that is not choosing), advancing `state` to the next choice."""
    if state[CHOOSER] == BOTH or state[HAND]:
        advance_race(state, switches, south_pit, north_pit, events)
    else:
        seat = state[CHOOSER]
        cup = seat * 8 + south_pit + north_pit - 1
        sow_seeds(state, switches, seat, cup, lift_seeds(state, seat, cup, events), events)


def lift_seeds(state: State, seat: int, cup: int, events: Events) -> int:
    seeds = state[cup]
    state[cup] = 0
    if events is not None:
        events.append((LIFT, seat, cup, seeds))
    return seeds


def sow_seeds(state: State, switches: int, seat: int, cup: int, hand: int, events: Events) -> None:
    """Sow `hand` seeds after `cup`, outside the race, through every relay. Apply any capture and set the chooser."""
    store = seat * 8 + 7
    opponent_store = store ^ 8
    while True:
        while hand:
            cup = (cup + 1) & 15
            if cup != opponent_store:
                state[cup] += 1
                hand -= 1
                if events is not None:
                    events.append((DROP, seat, cup, 1))
        if cup == store or state[cup] == 1:
            break
        hand = lift_seeds(state, seat, cup, events)

    chooses_again = 0
    if cup == store:
        chooses_again = switches & STORE_AGAIN
    elif cup >> 3 == seat and state[14 - cup]:
        store_seeds(state, CAPTURE, seat, 14 - cup, events)
        if switches & CAPTURE_TAKES_LAST:
            store_seeds(state, CAPTURE, seat, cup, events)
        chooses_again = switches & CAPTURE_AGAIN
    set_next_chooser(state, switches, seat if chooses_again else 1 - seat, events)


def store_seeds(state: State, kind: int, seat: int, cup: int, events: Events) -> None:
    """Move the seeds in `cup` to the store of `seat`."""
    seeds = state[cup]
    state[cup] = 0
    state[seat * 8 + 7] += seeds
    if events is not None:  # noqa: SIM102 (numba prunes only a bare None test)
        if seeds:
            events.append((kind, seat, cup, seeds))


def has_seeds(state: State, seat: int) -> bool:
    cup = seat * 8
    store = cup + PITS
    while cup < store:
        if state[cup]:
            return True
        cup += 1
    return False


def set_next_chooser(state: State, switches: int, seat: int, events: Events) -> None:
    """Make `seat` the chooser. If its row is empty, pass to the opponent or end the game, as `switches` specifies."""
    if has_seeds(state, seat):
        state[CHOOSER] = seat
    elif switches & PASS_WHEN_EMPTY and has_seeds(state, 1 - seat):
        state[CHOOSER] = 1 - seat
    else:
        state[CHOOSER] = NOBODY
        if switches & SWEEP_LEFTOVERS:
            for pit in range(PITS):
                store_seeds(state, SWEEP, 1 - seat, (1 - seat) * 8 + pit, events)


def advance_race(state: State, switches: int, south_pit: int, north_pit: int, events: Events) -> None:
    """Advance both hands in lockstep until one must choose or stops."""
    south_cup = south_pit - 1 if south_pit else state[HAND_AT]
    north_cup = north_pit + 7 if north_pit else state[HAND_AT]
    south_hand = lift_seeds(state, SOUTH, south_cup, events) if south_pit else state[HAND]
    north_hand = lift_seeds(state, NORTH, north_cup, events) if north_pit else state[HAND]
    state[HAND] = state[HAND_AT] = 0

    south_action = north_action = _SOW
    while south_action == _SOW and north_action == _SOW:
        south_cup = drop_race_seed(state, SOUTH, south_cup, events)
        north_cup = drop_race_seed(state, NORTH, north_cup, events)
        south_hand -= 1
        north_hand -= 1
        is_collision = south_cup == north_cup and south_hand == 0 and north_hand == 0
        if south_hand == 0:
            south_action = classify_landing(state, switches, SOUTH, south_cup, is_collision)
        if north_hand == 0:
            north_action = classify_landing(state, switches, NORTH, north_cup, is_collision)
        if south_hand == 0 and south_action == _SOW:
            south_hand = lift_seeds(state, SOUTH, south_cup, events)
        if north_hand == 0 and north_action == _SOW:
            north_hand = lift_seeds(state, NORTH, north_cup, events)

    south_captures = south_action == _DEAD_IN_OWN_ROW and state[14 - south_cup] > 0
    north_captures = north_action == _DEAD_IN_OWN_ROW and state[14 - north_cup] > 0
    if south_captures:
        store_seeds(state, CAPTURE, SOUTH, 14 - south_cup, events)
    if north_captures:
        store_seeds(state, CAPTURE, NORTH, 14 - north_cup, events)
    if south_captures and switches & CAPTURE_TAKES_LAST:
        store_seeds(state, CAPTURE, SOUTH, south_cup, events)
    if north_captures and switches & CAPTURE_TAKES_LAST:
        store_seeds(state, CAPTURE, NORTH, north_cup, events)
    south_action = resolve_hand_action(state, switches, SOUTH, south_action, south_captures)
    north_action = resolve_hand_action(state, switches, NORTH, north_action, north_captures)

    if south_action == _STOP and north_action == _SOW:
        sow_seeds(state, switches, NORTH, north_cup, north_hand, events)
    elif north_action == _STOP and south_action == _SOW:
        sow_seeds(state, switches, SOUTH, south_cup, south_hand, events)
    elif north_action == _STOP:
        set_next_chooser(state, switches, SOUTH, events)
    elif south_action == _STOP:
        set_next_chooser(state, switches, NORTH, events)
    elif south_action == _SOW:
        state[CHOOSER], state[HAND], state[HAND_AT] = NORTH, south_hand, south_cup
    elif north_action == _SOW:
        state[CHOOSER], state[HAND], state[HAND_AT] = SOUTH, north_hand, north_cup
    else:
        state[CHOOSER] = BOTH


def drop_race_seed(state: State, seat: int, cup: int, events: Events) -> int:
    cup = (cup + 1) & 15
    if cup == 15 - seat * 8:
        cup = (cup + 1) & 15
    state[cup] += 1
    if events is not None:
        events.append((DROP, seat, cup, 1))
    return cup


def classify_landing(state: State, switches: int, seat: int, cup: int, is_collision: bool) -> int:
    """Return the action of a hand whose last seed fell in `cup`. Call after both drops and before any lift."""
    in_own_row = cup >> 3 == seat
    if cup & 7 == 7:
        return _CHOOSE if switches & STORE_AGAIN else _STOP
    if state[cup] > 1:
        return _STOP if is_collision and not in_own_row else _SOW
    return _DEAD_IN_OWN_ROW if in_own_row else _STOP


def resolve_hand_action(state: State, switches: int, seat: int, action: int, captured: bool) -> int:
    if action == _DEAD_IN_OWN_ROW:
        action = _CHOOSE if captured and switches & CAPTURE_AGAIN else _STOP
    if action == _CHOOSE and not has_seeds(state, seat):
        return _STOP
    return action
