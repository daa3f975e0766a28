"""Wrote site-0.1.0.tar.xz. It runs only against release 0.1.0 (commit 6d2016c), whose packages go on PYTHONPATH.

The archive contains a data directory, a backup of it, and `expected.json` with that release's API responses.
"""

import io
import json
import socket
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from maklum_platform.serving import start

PASSWORD = "seven seeds a pit"
PYTHON_BOT = """from maklum_engine import run

def choose(position):
    {}
    return position.legal_pits()[{}]

run(choose)
"""


def create_zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def create_replay(directory):
    path = directory / "replay.html"
    code = "from maklum_platform.cli.main import main; main()"
    arguments = ["play", "house:greedy", "house:random", "--pairs", "1", "--html", path]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True, stdout=subprocess.DEVNULL)
    return path.read_bytes()


def populate_site(replay):
    from django.conf import settings
    from django.core.files.uploadedfile import SimpleUploadedFile
    from maklum_arena.actions import accounts, bots, challenges, house, matches, tokens, uploads
    from maklum_arena.actions.tournaments import clockwork, entries, organising
    from maklum_arena.worker.slot import Slot

    from maklum_arena import scheduler
    from maklum_arena.models import Bot, Ladder, Match, SiteSettings, Tournament, Version, Worker
    from maklum_engine.terms import Terms
    from maklum_sandbox.intake import read_path

    SiteSettings.objects.update(log_days=30_000)
    Version.objects.update(status="ready")
    Bot.objects.update(playing=None)
    slot = Slot(Worker.Lane.SLOT, "bubblewrap")
    names = ["organiser", "สมชาย", "caf\u00e9", "cafe\u0301", "น\u0e49\u0e33", "leaver"]
    users = [accounts.create_account(name, PASSWORD, admin=name == "organiser") for name in names]
    staff, somchai, composed, decomposed, nam, leaver = users

    def run_jobs():
        while slot.do_one_job():
            clockwork.advance_tournaments()

    def upload(user, name, content, filename="bot.py", *, hold=False, run_trial=True):
        file = SimpleUploadedFile(filename, content.encode() if isinstance(content, str) else content)
        version = uploads.upload_version(user, name, file, hold=hold)[0]
        if run_trial:
            run_jobs()
        return Version.objects.get(pk=version.pk)

    def play_ladder_match(ladder, first, second, pairs):
        terms = Terms(ladder.ruleset, ladder.time_control, pairs)
        matches.queue_match(matches.create_match(Match.Kind.LADDER, first, second, terms, ladder=ladder))
        run_jobs()

    def create_tournament(name, format, versions, **fields):
        tournament = Tournament(name=name, format=format, pairs=1, starts="drawn", **fields)
        return organising.create_tournament(staff, tournament, versions)

    def start_tournament(name, format, versions, job_count, **fields):
        tournament = create_tournament(name, format, versions, **fields)
        organising.start(staff, tournament)
        for _ in range(job_count):
            slot.do_one_job()
            clockwork.advance_tournaments()
        return tournament

    def disqualify(tournament, number):
        entries.disqualify(staff, tournament.entries.get(number=number), "private reason")

    upload(somchai, "เรือ", PYTHON_BOT.format("print('บันทึก')", 0), "บอท.py")
    thai = upload(somchai, "เรือ", PYTHON_BOT.format("print('บันทึก')", -1), "บอท.py")
    held = upload(somchai, "เรือ", PYTHON_BOT.format("'held'", 0), hold=True)
    upload(somchai, "เรือ", PYTHON_BOT.format("raise RuntimeError('private traceback')", 0))
    compiled = upload(composed, "naga", read_path(settings.KITS_FOLDER / "c").zipped(), "naga.zip")
    upload(composed, "naga", "int main(void) { return undeclared; }\n", "bot.c")
    script = upload(decomposed, "naga", read_path(settings.KITS_FOLDER / "javascript").zipped(), "naga.zip")
    # 0.1.0 ignores `target/` and `venv/`, whatever they contain, and includes the replay. The bot checks that.
    check = "import os; assert sorted(os.listdir()) == ['bot.py', 'replay.html']"
    files = {"a/replay.html": replay, "a/target/other.py": "raise SystemExit", "a/venv/main.c": "int main() {}"}
    project = upload(nam, "project", create_zip(files | {"a/bot.py": PYTHON_BOT.format(check, 0)}), "project.zip")
    retired = upload(nam, "retired", PYTHON_BOT.format("'retired'", -1))
    benched = upload(nam, "benched", PYTHON_BOT.format("assert position.rules == position.rules.parse('maklum')", 0))
    deleted = upload(leaver, "secret-name", PYTHON_BOT.format("'deleted'", 0))
    greedy, masters = house.house_version("greedy"), Ladder.objects.get(slug="masters")
    play_ladder_match(masters, benched, greedy, 16)
    for first, second in [(thai, compiled), (script, project), (compiled, script)]:
        play_ladder_match(masters, first, second, 2)
    challenges.challenge(somchai, held, compiled, 1, masters)
    run_jobs()

    entrants = [thai, compiled, script, project, greedy, house.house_version("random")]
    disqualify(start_tournament("Round robin", "round-robin", [*entrants[:4], deleted], 3), 2)
    run_jobs()
    disqualify(start_tournament("Swiss", "swiss", [*entrants, retired], 4, swiss_rounds=3), 3)
    run_jobs()
    swiss = start_tournament("Swiss corrected", "swiss", entrants, 0, swiss_rounds=3)
    run_jobs()
    organising.replay(staff, swiss, 2, 1, "private reason")
    run_jobs()
    disqualify(swiss, 4)
    knockout = start_tournament("Knockout", "knockout", entrants, 0)
    run_jobs()
    disqualify(knockout, knockout.tables.last().winner)
    run_jobs()
    disqualify(start_tournament("Double knockout", "double-knockout", entrants[:5], 3), 1)
    run_jobs()
    start_tournament("Hidden", "knockout", entrants[:3], 0, hidden=True)
    run_jobs()

    bots.retire(nam, retired.bot)
    accounts.delete_account(leaver)
    scheduler.refit_changed_ladders()
    Ladder.objects.filter(slug="masters").update(is_open=False)
    open_tournament = create_tournament("Open", "swiss", [])
    entries.enter(somchai, open_tournament, thai.bot)
    entries.enter(composed, open_tournament, compiled.bot, compiled)
    start_tournament("Running", "swiss", entrants[:4], 3, swiss_rounds=3)
    upload(decomposed, "pending", PYTHON_BOT.format("'pending'", 0), run_trial=False)
    scheduler.refit_changed_ladders()
    slot.close()
    return {user.username: tokens.issue_token(user, "laptop")[1] for user in users[:-1]}


def collect_responses(tokens):
    import hashlib

    from django.test import Client

    from maklum_arena.models import Bot, Match, Tournament, Version

    def get(path, language="en"):
        headers = {"Authorization": f"Bearer {tokens['organiser']}", "Accept-Language": language}
        return Client(headers=headers, SERVER_NAME="localhost").get(f"/api/v1/{path}")

    versions = Version.objects.exclude(language="house")
    paths = [
        "ladders/masters/standings",
        *(f"bots/{bot.pk}" for bot in Bot.objects.filter(deleted_at=None, versions__in=versions).distinct()),
        *(f"versions/{version.pk}" for version in versions),
        *(f"tournaments/{row.slug}{suffix}" for row in Tournament.objects.all() for suffix in ("", "/tables")),
        *(f"matches/{match.pk}" for match in Match.objects.filter(status="finished")),
    ]
    diagnosed = [path for path in paths if '"diagnosis": "' in get(path).text and not path.startswith("bots")]
    return {
        "password": PASSWORD,
        "tokens": tokens,
        "responses": {path: get(path).json() for path in paths},
        "thai_responses": {path: get(path, "th").json() for path in diagnosed},
        "source_hashes": {
            version.pk: hashlib.sha256(get(f"versions/{version.pk}/source").getvalue()).hexdigest()
            for version in versions.exclude(upload="")
        },
        "records": {
            row.slug: json.loads(get(f"tournaments/{row.slug}/record").getvalue())
            for row in Tournament.objects.filter(status="finished")
        },
    }


def write_site(directory, output_path):
    socket.gethostname = lambda: "example"  # Workers and broker messages store it.
    start.start_django(directory / "data")
    start.migrate()
    from django.db import connection

    from maklum_platform.backup import write_backup

    expected = collect_responses(populate_site(create_replay(directory)))
    (directory / "expected.json").write_text(json.dumps(expected, ensure_ascii=False))
    write_backup(directory / "backup.zip")
    connection.close()
    with tarfile.open(output_path, "w:xz") as archive:
        for name in ("data", "backup.zip", "expected.json"):
            archive.add(directory / name, name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        write_site(Path(temporary_directory), Path(sys.argv[1]))
