"""Validation of usernames and other names. Every script is allowed, because names are escaped on output."""

import re
import unicodedata

from disarm import skeleton_key
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models.constants import DELETED_PREFIX, HOUSE, MAX_NAME_LENGTH, MAX_USERNAME_LENGTH
from maklum_engine.house.roster import HOUSE_BOTS

_THAI_MARKS = "[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e]+"
_SARA_AM = "\u0e4d\u0e32"  # The decomposition of U+0E33.


def get_name_keys(name: str) -> set[str]:
    """Two names look the same, or differ only in letter case, if they share a key.

    One key cannot cover both: `Ian` looks like `lan` and is a case variant of `ian`, but those two differ.
    """
    skeletons = (skeleton_key(variant, digit_policy="tr39") for variant in (name, name.casefold()))
    return {_normalize_thai(skeleton) for skeleton in skeletons}


def _normalize_thai(text: str) -> str:
    """Unify the typing orders that render alike, which Unicode normalization keeps distinct."""
    text = text.replace("\u0e41", "\u0e40\u0e40")
    text = re.sub(f"{_SARA_AM}({_THAI_MARKS})", rf"\1{_SARA_AM}", text)
    return re.sub(_THAI_MARKS, lambda marks: "".join(sorted(set(marks[0]))), text)


def clean_name(text: str, max_length: int = MAX_NAME_LENGTH) -> str:
    # Thai keyboards and editors put zero-width spaces between words.
    name = " ".join(unicodedata.normalize("NFC", text.replace("\u200b", "")).split())
    if not 1 <= len(name) <= max_length:
        message = _("The name must have 1 to %(max_length)d characters, but has %(length)d.")
        raise ServiceError(message % {"max_length": max_length, "length": len(name)})
    if not name.isprintable():
        raise ServiceError(_("A name cannot contain control characters."))
    return name


def clean_bot_name(text: str) -> str:
    name = clean_name(text)
    if "/" in name or not name.strip("."):
        raise ServiceError(_("A bot's name is part of a URL, so it cannot contain / or be only dots."))
    return name


def reject_house_bot_name(name: str) -> None:
    """For new and renamed bots only: an existing bot keeps such a name."""
    if not get_name_keys(name).isdisjoint(HOUSE_BOTS):
        raise ServiceError(_("%(name)s is the name of a house bot. Choose another name.") % {"name": name})


def validate_username(name: str) -> None:
    # Django's own validator rejects the vowel and tone marks that Thai names need.
    has_valid_characters = all(unicodedata.category(char)[0] in "LMN" or char in "._-" for char in name)
    keys = get_name_keys(name)
    # Some letters and marks are invisible, and have an empty key.
    if not has_valid_characters or not all(key.strip(".") for key in keys) or len(name) > MAX_USERNAME_LENGTH:
        message = _("Use up to %(max_length)d letters, digits and . _ - with no spaces.")
        raise ValidationError(message % {"max_length": MAX_USERNAME_LENGTH})
    if any(key == HOUSE or key.startswith(DELETED_PREFIX) for key in keys):
        raise ValidationError(_("The name %(name)s is reserved.") % {"name": name})


USERNAME_VALIDATORS = [validate_username]
