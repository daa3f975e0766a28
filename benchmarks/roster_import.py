"""Times the import of a class list of 1,000 students in 250 teams, on SQLite. The target is about a second.

Requests use Django's test client, so the times exclude the web server.
"""

import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from maklum_platform.server.bootstrap import migrate_database, start_django

# Django must be set up before the models are imported.
if __name__ == "__main__":
    data_directory = tempfile.TemporaryDirectory()
    start_django(Path(data_directory.name))
    migrate_database()

from django.http import HttpResponse

from maklum_arena.common.csv_files import write_csv
from tests.arena.course_factories import create_course
from tests.arena.rosters.clients import RosterClient, build_upload, build_workbook

STUDENT_COUNT, RUN_COUNT = 1000, 3


def build_rows(section_count: int) -> list[list[str]]:
    return [["student_id", "name", "email", "section", "team"]] + [
        [f"067{index:04}", f"นักศึกษา {index}", f"s{index}@example.org", str(index % section_count), f"T{index // 4}"]
        for index in range(STUDENT_COUNT)
    ]


def build_requests(run_index: int) -> dict[str, Callable[[], HttpResponse]]:
    csv_roster, xlsx_roster = (RosterClient(create_course(f"{name} {run_index}")) for name in ("csv", "xlsx"))
    for roster in (csv_roster, xlsx_roster):
        roster.client.defaults["HTTP_HOST"] = "localhost"
    content, changed_content = write_csv(build_rows(10)), write_csv(build_rows(997))
    workbook = build_workbook(List=build_rows(10))
    preview_path = f"{csv_roster.page_path}/import/"
    return {
        "Preview page": lambda: csv_roster.client.post(preview_path, {"file": build_upload(content)}),
        "CSV, all new": lambda: csv_roster.import_file(content),
        "CSV, none changed": lambda: csv_roster.import_file(content),
        "CSV, 99% changed": lambda: csv_roster.import_file(changed_content),
        "XLSX, all new": lambda: xlsx_roster.import_file(workbook),
    }


def main() -> None:
    times = defaultdict(list)
    for run_index in range(RUN_COUNT):
        for label, send_request in build_requests(run_index).items():
            wall_start, cpu_start = time.perf_counter(), time.process_time()
            assert send_request().status_code == 200
            times[label].append((time.perf_counter() - wall_start, time.process_time() - cpu_start))
    print(f"Median of {RUN_COUNT} runs    wall s   CPU s")
    for label, runs in times.items():
        wall_time, cpu_time = map(statistics.median, zip(*runs, strict=True))
        print(f"{label:20}{wall_time:6.2f}{cpu_time:8.2f}")


if __name__ == "__main__":
    main()
