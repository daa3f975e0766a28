"""API requests that the editor's tests share."""

from tests.samples import GREEDY


def post_json(client, path, **body):
    return client.post(f"/api/v1/{path}", body, "application/json")


def post_run(client, source=GREEDY, **fields):
    """Against `house:greedy`, with one Python file, unless `fields` override that."""
    defaults = {} if "files" in fields else {"filename": "bot.py", "source": source}
    defaults |= {} if "position" in fields else {"opponent": "house:greedy"}
    return post_json(client, "runs", **defaults | fields)


def get_run(client, response):
    assert response.status_code == 201, response.json()
    return client.get(f"/api/v1/runs/{response.json()['id']}").json()


def create_draft(client, **fields):
    response = post_json(client, "drafts", **{"name": "mine", "language": "python", **fields})
    assert response.status_code == 201, response.json()
    return response.json()


def save_draft(client, draft, files, revision=1):
    return client.put(f"/api/v1/drafts/{draft['id']}", {"revision": revision, "files": files}, "application/json")
