"""Reads the JSON that a page embeds with `json_script`."""

import json
import re


def read_script_data(response, script_id):
    assert response.status_code == 200
    script_match = re.search(rf'<script id="{script_id}" type="application/json">(.*?)</script>', response.text)
    return json.loads(script_match[1])
