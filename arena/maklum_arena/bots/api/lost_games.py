"""The API endpoint for the games that a bot lost or forfeited."""

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from maklum_arena.common.http import get_ladder_or_default
from maklum_arena.common.schemas import Id, Json, PageOut, build_response_schemas, serialize_page
from maklum_arena.common.visibility import get_bot_or_404
from maklum_arena.matches.lost_games import LostGame, paginate_lost_games
from maklum_arena.matches.selectors import filter_visible_sides
from maklum_arena.models import Side
from maklum_engine.games import Ending

router = Router(tags=["lost_games"])


class LostGameQuery(Schema):
    ladder: str = Field("", description="Only the matches of this ladder.")
    opponent: Id | None = Field(None, description="A bot id.")
    ending: Ending | None = None
    limit: int = Field(50, ge=1, le=200)
    after: str = Field("", pattern=r"^([0-9]{1,18}-[0-9]{1,9})?$", description="Set by the `next` link.")


class LostGameOut(Schema):
    match: int
    game: int = Field(description="Counted from 1.")
    versions: list[int] = Field(description="The loser's, then the winner's.")
    stores: list[int] = Field(description="The loser's, then the winner's.")
    ending: Ending
    url: str


@router.get("bots/{int:id}/lost-games", response=build_response_schemas(PageOut[LostGameOut]))
def list_lost_games(request: HttpRequest, id: int, query: Query[LostGameQuery]) -> Json:
    """Latest match first. A page can be short or empty and still have a `next`."""

    def serialize_game(lost_game: LostGame) -> Json:
        return {
            "match": lost_game.match.pk,
            "game": lost_game.number,
            "versions": [lost_game.loser.version_id, lost_game.winner.version_id],
            "stores": lost_game.stores,
            "ending": lost_game.game.ending,
            "url": request.build_absolute_uri(lost_game.get_absolute_url()),
        }

    sides = filter_visible_sides(request.user).filter(bot=get_bot_or_404(request.user, id))
    if query.ladder:
        sides = sides.filter(match__ladder=get_ladder_or_default(query.ladder, request.user))
    if query.opponent:
        sides = sides.filter(opponent=query.opponent)
    endings = [query.ending.value] if query.ending else Side.Ending.values
    return serialize_page(request, paginate_lost_games(request, sides, endings, query.limit), serialize_game)
