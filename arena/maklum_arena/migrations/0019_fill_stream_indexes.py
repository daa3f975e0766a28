"""Numbers the finished matches in completion order, and creates the stream counter."""

from django.db import migrations

_ASSIGN_INDEXES_SQL = """
UPDATE arena_match
SET completion_index = ordered.position, publication_index = CASE WHEN audience <> 'staff' THEN ordered.position END
FROM (
    SELECT id, ROW_NUMBER() OVER (ORDER BY finished_at, id) AS position FROM arena_match WHERE status = 'finished'
) AS ordered
WHERE arena_match.id = ordered.id
"""
_CREATE_COUNTER_SQL = """
INSERT INTO arena_streamcounter (id, last_index) SELECT 1, COALESCE(MAX(completion_index), 0) FROM arena_match
"""


class Migration(migrations.Migration):
    dependencies = [("arena", "0018_stream_indexes")]
    operations = [migrations.RunSQL([_ASSIGN_INDEXES_SQL, _CREATE_COUNTER_SQL], "DELETE FROM arena_streamcounter")]
