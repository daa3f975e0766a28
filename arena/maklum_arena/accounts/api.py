"""API endpoints for the authenticated user's account and tokens."""

from datetime import datetime

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from maklum_arena.accounts.services.management import delete_account, rename_account
from maklum_arena.accounts.services.tokens import (
    DEFAULT_LIFETIME_DAYS,
    DEFAULT_SCOPES,
    MAX_LIFETIME_DAYS,
    issue_child_token,
)
from maklum_arena.common.authentication import ACCOUNT_TOKEN, TOKEN, TokenRequest
from maklum_arena.common.http import UserRequest
from maklum_arena.common.schemas import Json, PageOut, build_response_schemas
from maklum_arena.models import Token, User

router = Router(auth=ACCOUNT_TOKEN, tags=["account"])


class MeIn(Schema):
    username: str


class MeOut(MeIn):
    is_staff: bool


class TokenIn(Schema):
    name: str
    scopes: list[Token.Scope] = Field(list(DEFAULT_SCOPES), min_length=1)
    expires_in_days: int = Field(DEFAULT_LIFETIME_DAYS, ge=1, le=MAX_LIFETIME_DAYS)


class TokenOut(Schema):
    id: int
    name: str
    scopes: list[Token.Scope]
    expires_at: datetime | None
    created_at: datetime
    used_at: datetime | None


class NewTokenOut(TokenOut):
    secret: str


def _serialize_token(token: Token) -> Json:
    return {
        "id": token.pk,
        "name": token.name,
        "scopes": token.scopes,
        "expires_at": token.expires_at,
        "created_at": token.created_at,
        "used_at": token.used_at,
    }


@router.get("me", response=build_response_schemas(MeOut), auth=TOKEN)
def get_me(request: UserRequest) -> User:
    return request.user


@router.patch("me", response=build_response_schemas(MeOut))
def rename_me(request: UserRequest, payload: MeIn) -> User:
    rename_account(request.user, payload.username)
    return request.user


@router.delete("me", response=build_response_schemas(None, 204))
def delete_me(request: UserRequest) -> Status[None]:
    """Erase the account, with its bots' names, code and logs. This cannot be undone."""
    delete_account(request.user)
    return Status(204, None)


@router.get("tokens", response=build_response_schemas(PageOut[TokenOut]))
def list_tokens(request: UserRequest) -> Json:
    return {"items": list(map(_serialize_token, request.user.tokens.order_by("-pk"))), "next": None}


@router.post("tokens", response=build_response_schemas(NewTokenOut, 201))
def create_token(request: TokenRequest, payload: TokenIn) -> Status[Json]:
    """The new token has no scope that the calling token lacks, and expires no later."""
    token, secret = issue_child_token(request.auth, payload.name, payload.scopes, payload.expires_in_days)
    return Status(201, _serialize_token(token) | {"secret": secret})


@router.delete("tokens/{int:id}", response=build_response_schemas(None, 204))
def revoke_token(request: UserRequest, id: int) -> Status[None]:
    get_object_or_404(request.user.tokens, pk=id).delete()
    return Status(204, None)
