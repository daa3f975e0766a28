"""Django's form messages that lack a Thai translation, listed here so that the site's catalogue includes them."""

from django.utils.translation import gettext_noop, ngettext_lazy

gettext_noop("This password is too common.")
gettext_noop("Your password can’t be a commonly used password.")
ngettext_lazy(
    "This password is too short. It must contain at least %d character.",
    "This password is too short. It must contain at least %d characters.",
)
ngettext_lazy(
    "Your password must contain at least %(min_length)d character.",
    "Your password must contain at least %(min_length)d characters.",
)
ngettext_lazy(
    "Ensure this value has at most %(limit_value)d character (it has %(show_value)d).",
    "Ensure this value has at most %(limit_value)d characters (it has %(show_value)d).",
)
