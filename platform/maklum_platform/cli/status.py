"""`maklum status`: the status and ratings of the user's bots on the site."""

from contextlib import closing

from maklum_engine.record import Json
from maklum_platform.cli import options
from maklum_platform.cli.terminal import print_json, print_output


def show_status(as_json: options.JsonOption = False) -> None:
    """Show your bots on the site, with their ratings."""
    from maklum_platform.cli.credentials import load_credentials
    from maklum_platform.cli.site_client import SiteClient

    with closing(SiteClient(load_credentials())) as client:
        username = client.fetch_username()
        bots = list(client.iterate_items("bots", owner=username))
    if as_json:
        print_json({"site": client.site_url, "username": username, "bots": bots})
        return
    print_output(f"{username} at {client.site_url}")
    if not bots:
        print_output("You have no bots there yet. Upload one with `maklum submit BOT`.")
    for bot in bots:
        course_text = f" (in {bot['course']}, as {bot['owner']})" if bot.get("course") else ""
        print_output(f"\n{bot['name']}{course_text}: {_describe_bot_status(bot)}")
        for rating in bot["ratings"]:
            print_output(f"  {format_rating(rating)}")
        for state in bot.get("ladders", ()):
            if problem := describe_ladder_problem(state):
                print_output(f"  {problem.splitlines()[0]}")
        if diagnosis := (bot["latest"] or {}).get("diagnosis"):
            print_output(f"  {diagnosis.splitlines()[0]}")


def format_rating(rating: Json) -> str:
    rank = f", rank {rating['rank']}" if rating.get("rank") else ""
    return "{ladder}: {elo:.0f} ± {margin:.0f} Elo over {pairs} pairs".format_map(rating) + rank


def describe_ladder_problem(state: Json) -> str | None:
    """Return why a version does not play on the ladder of `state`, an item of the API's `ladders`, or None."""
    match state["status"]:
        case "failed":
            return f"{state['ladder']}: not playing, because it failed the trial there. {state['diagnosis']}".rstrip()
        case "suspended":
            return f"{state['ladder']}: suspended, because it forfeited every recent game there."
    return None


def _describe_bot_status(bot: Json) -> str:
    if bot.get("removed"):
        return "staff took it off the ladders"
    latest = bot["latest"]
    if bot.get("hidden") and latest and latest["status"] == "ready":
        return f"v{latest['number']} is ready, and hidden from students"
    if latest and latest["id"] == bot["playing"]:
        return f"v{latest['number']} is playing"
    playing_text = "an earlier version is playing" if bot["playing"] else "no version is playing"
    if not latest:
        return playing_text
    ready_text = "is held back" if latest["held"] else "is ready"
    status_texts = {"pending": "is waiting for its trial", "failed": "failed its trial", "ready": ready_text}
    return f"v{latest['number']} {status_texts[latest['status']]}; {playing_text}"
