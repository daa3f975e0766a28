from tests.arena.gradebook.conftest import add_student, assignment, course, instructor, staff_client  # noqa: F401
