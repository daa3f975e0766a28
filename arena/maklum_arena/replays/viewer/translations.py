"""The translated messages of the viewer's scripts, which substitute the `%(name)s` placeholders."""

from django.utils.translation import gettext as _
from django.utils.translation import pgettext


def get_viewer_translations() -> dict[str, str]:
    return {
        "south": _("South"),
        "north": _("North"),
        "side": _("%(seat)s: pits %(pits)s; store %(store)s."),
        # Frame captions
        "chooses": _("%(seat)s chooses pit %(pit)s."),
        "lift": _("%(seat)s lifts %(seeds)s from pit %(pit)s."),
        "relay": _("%(seat)s relays with %(seeds)s."),
        "drop": _("%(seat)s sows: %(remaining)s in hand."),
        "last_drop": _("%(seat)s drops the last seed."),
        "capture": _("%(seat)s captures %(seeds)s."),
        "sweep": _("The seeds left in %(seat)s's row go to that player's store."),
        # Controls, list and details
        "play": pgettext("start an animation", "Play"),
        "pause": _("Pause"),
        "copy": _("Copy"),
        "copied": _("Copied"),
        "choice": _("Choice %(number)s"),
        "end": pgettext("of a game", "End"),
        "captured_seeds": _("captures %(seeds)s"),
        "chose": _("chose pit %(pit)s"),
        "chose_with_time": _("chose pit %(pit)s in %(ms)s ms"),
        "seconds": _("%(seconds)s s"),
        "log": _("Log"),
        "unreachable": _("The site did not respond. Try again in a moment."),
        # Analysis
        "analysing": _("The analysis is on its way. It starts when a worker has nothing more urgent."),
        "analysed": _("The analysis is ready."),
        "analysis_failed": _("The analysis could not be made. Try again."),
        "exact_lead": _("Exact: with best play from here, %(seat)s wins by %(seeds)s."),
        "exact_draw": _("Exact: with best play from here, the game is drawn."),
        "estimate_lead": _("Estimate at depth %(depth)s: %(seat)s ends ahead by %(seeds)s."),
        "estimate_draw": _("Estimate at depth %(depth)s: the game is level."),
        "simultaneous": _("Both choose in secret, so each pit is judged against the other's best mix of pits."),
        "best_choice": _("The search found no better pit."),
        "exact_mistake": _("Pit %(pit)s was better by %(seeds)s."),
        "estimated_mistake": _("Pit %(pit)s looks better by %(seeds)s."),
        "loss": _("Seeds given away: %(seeds)s."),
        # Play page
        "you": _("You"),
        "your_turn": _("Your turn: choose a pit."),
        "your_simultaneous_choice": _(
            "The town race: choose a pit. The bot chooses at the same time, without seeing yours."
        ),
        "your_race_choice": _("Choose a pit while the bot's hand waits."),
        "thinking": _("The bot is choosing…"),
        "pit_button": _("Pit %(pit)s. Seeds: %(seeds)s"),
        "won": _("You win, %(user_score)s to %(bot_score)s."),
        "lost": _("The bot wins, %(bot_score)s to %(user_score)s."),
        "drawn": _("A draw, %(user_score)s each."),
    }
