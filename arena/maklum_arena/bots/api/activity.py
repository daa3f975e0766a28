"""The API endpoints for a bot's activity since its author's last visit."""

from datetime import datetime

from ninja import Field, Router, Schema, Status

from maklum_arena.bots.services import visits
from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.http import UserRequest
from maklum_arena.common.schemas import Json, build_response_schemas
from maklum_arena.common.visibility import get_bot_or_404
from maklum_engine.games import Ending

router = Router(tags=["activity"], auth=TOKEN)


class TrialResultOut(Schema):
    version: int
    rules: str
    status: str = Field(description="`passed` or `failed`.")
    match: int | None
    url: str


class RankChangeOut(Schema):
    ladder: str
    old_rank: int | None
    new_rank: int | None
    url: str


class ForfeitOut(Schema):
    match: int
    versions: list[int] = Field(description="This bot's, then the opponent's.")
    games: int = Field(description="The number of games that this bot forfeited.")
    ending: Ending = Field(description="That of its first forfeit.")
    url: str


class ActivityOut(Schema):
    since: datetime | None = Field(description="Null before the first visit.")
    trials: list[TrialResultOut]
    rank_changes: list[RankChangeOut]
    forfeits: list[ForfeitOut]
    omitted_trials: int
    omitted_forfeits: int
    cursor: str


class ActivityReadIn(Schema):
    cursor: str = Field("", description="From the activity that was read. By default, all activity is marked.")


@router.get("bots/{int:id}/activity", response=build_response_schemas(ActivityOut))
def get_activity(request: UserRequest, id: int) -> Json:
    """What happened since the caller's last visit, latest first. For the bot's authors. Marks nothing as read."""
    bot = get_bot_or_404(request.user, id)
    activity = visits.get_activity(request.user, bot)
    return {
        "since": activity.since,
        "trials": [
            {
                "version": result.trial.version_id,
                "rules": str(result.trial.ruleset),
                "status": result.trial.status,
                "match": result.match_id,
                "url": request.build_absolute_uri(result.get_absolute_url()),
            }
            for result in activity.trials
        ],
        "rank_changes": [
            {
                "ladder": change.ladder.slug,
                "old_rank": change.old_rank,
                "new_rank": change.new_rank,
                "url": request.build_absolute_uri(change.get_absolute_url()),
            }
            for change in activity.rank_changes
        ],
        "forfeits": [
            {
                "match": forfeit.match.pk,
                "versions": [forfeit.side.version_id, forfeit.opponent.version_id],
                "games": forfeit.side.forfeits,
                "ending": forfeit.side.ending,
                "url": request.build_absolute_uri(forfeit.match.get_absolute_url()),
            }
            for forfeit in activity.forfeits
        ],
        "omitted_trials": activity.omitted_trial_count,
        "omitted_forfeits": activity.omitted_forfeit_count,
        "cursor": visits.sign_cursor(request.user, bot, activity.cursor),
    }


@router.post("bots/{int:id}/activity/read", response=build_response_schemas(None, 204))
def mark_activity_read(request: UserRequest, id: int, body: ActivityReadIn) -> Status[None]:
    visits.mark_activity_read(request.user, get_bot_or_404(request.user, id), body.cursor)
    return Status(204, None)
