"""Admin pages for users, invitations and the site's settings."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Model, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.accounts.services.management import (
    ban_user,
    delete_account,
    issue_password_path,
    lift_ban,
    require_removable,
)
from maklum_arena.common.admin import StaffAdmin
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.http import UserRequest
from maklum_arena.common.public_urls import build_public_url
from maklum_arena.models import Invitation, SiteSettings, User
from maklum_arena.models.constants import HOUSE


class UserForm(forms.ModelForm[User]):
    def clean(self) -> dict[str, Any]:
        # The admin validates and saves in one transaction.
        if not all(self.cleaned_data.get(field, True) for field in ("is_staff", "is_superuser")):
            try:
                require_removable(self.instance)
            except ServiceError as error:
                raise forms.ValidationError(str(error)) from None
        return self.cleaned_data


@admin.register(User)
class UserAdmin(StaffAdmin):
    form = UserForm
    list_display = ["username", "is_staff", "date_joined", "banned_at"]
    list_filter = ["is_staff", "can_create_courses", "is_active"]
    search_fields = ["username"]
    ordering = ["-pk"]
    fields = ["username", "is_staff", "is_superuser", "can_create_courses", "date_joined", "last_login", "banned_at"]
    actions = ["issue_password_link", "ban_users", "lift_ban", "delete_banned_users"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.filter(deleted_at=None).exclude(username=HOUSE).order_by("-pk")

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        can_promote = request.user.is_superuser and obj != request.user
        editable_fields = {"can_create_courses", "is_staff", "is_superuser"} if can_promote else {"can_create_courses"}
        return [field for field in self.fields if field not in editable_fields]

    @admin.action(description=_("Make a link to set a new password"))
    def issue_password_link(self, request: UserRequest, users: QuerySet[User]) -> None:
        def show_link(user: User, actor: User) -> None:
            messages.info(request, f"{user}: {build_public_url(request, issue_password_path(user, actor))}")

        self._apply_action(request, users, show_link, "Made a password link.")

    @admin.action(description=_("Ban, and rate everyone without their bots"))
    def ban_users(self, request: UserRequest, users: QuerySet[User]) -> HttpResponse | None:
        if "confirmed" not in request.POST:
            effect = _(
                "They can no longer log in or use their tokens. Their bots leave the ladders, their waiting matches "
                "outside tournaments are voided, and everyone else is rated as if those bots had never played. "
                "You can lift a ban later."
            )
            return self._render_confirmation(request, users, _("Ban these accounts?"), effect, _("Ban"))
        self._apply_action(request, users, ban_user, "Banned.")
        return None

    @admin.action(description=_("Lift the ban"))
    def lift_ban(self, request: UserRequest, users: QuerySet[User]) -> None:
        self._apply_action(request, users, lift_ban, "Lifted the ban.")

    @admin.action(description=_("Delete a banned account, with its code and logs"))
    def delete_banned_users(self, request: UserRequest, users: QuerySet[User]) -> None:
        def delete_if_banned(user: User, actor: User) -> None:
            # Deletion is irreversible, so the earlier ban serves as its confirmation.
            if not user.banned_at:
                raise ServiceError(gettext("Ban %(name)s first.") % {"name": user})
            delete_account(user, actor)

        self._apply_action(request, users, delete_if_banned, "Deleted.")

    def _render_confirmation(
        self, request: HttpRequest, users: QuerySet[User], title: object, effect: object, button_label: object
    ) -> HttpResponse:
        context = self.admin_site.each_context(request) | {
            "opts": self.opts,
            "title": title,
            "effect": effect,
            "button_label": button_label,
            "action": request.POST["action"],
            "accounts": users.annotate(bot_count=Count("bots", filter=Q(bots__deleted_at=None))),
        }
        return render(request, "admin/arena/user/confirm_action.html", context)

    def _apply_action(
        self, request: UserRequest, users: QuerySet[User], action: Callable[[User, User], object], history_text: str
    ) -> None:
        def apply_if_permitted(user: User) -> None:
            if (user.is_staff or user.is_superuser) and not request.user.is_superuser:
                raise ServiceError(gettext("Only an admin may do that to staff."))
            action(user, request.user)

        self.apply_to_rows(request, users, apply_if_permitted, history_text)


@admin.register(Invitation)
class InvitationAdmin(StaffAdmin):
    can_add = True
    search_fields = ["note"]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        @admin.display(description=_("link"))
        def render_link(invitation: Invitation) -> str:
            url = build_public_url(request, reverse("account_signup", query={"invitation": invitation.code}))
            return format_html('<a href="{0}">{0}</a>', url)

        return ["note", "uses_left", render_link]

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff


@admin.register(SiteSettings)
class SiteSettingsAdmin(StaffAdmin):
    list_display = ["__str__", "signup", "uploads_per_hour", "challenges_per_hour"]
