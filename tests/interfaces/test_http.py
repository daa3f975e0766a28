"""The OpenAPI schema and the URL patterns of the pages."""

import json
from collections import defaultdict

from django.urls import URLResolver, get_resolver

from tests.interfaces.comparison import assert_matches_snapshot

DOCUMENTATION_KEYWORDS = {"title", "description", "examples"}
STRUCTURE_KEYWORDS = {"type", "anyOf", "items", "properties", "required", "additionalProperties"}
ERROR_RESPONSE = ["application/json object", "  detail: string"]


def resolve_references(node, definitions):
    if isinstance(node, list):
        return [resolve_references(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    resolved = {key: resolve_references(value, definitions) for key, value in node.items() if key != "$ref"}
    if "$ref" in node:
        return resolve_references(definitions[node["$ref"].rpartition("/")[2]], definitions) | resolved
    return resolved


def format_type(schema):
    """The type of `schema`, followed by its enum, default and constraints."""
    if "anyOf" in schema:
        type_name = " | ".join(map(format_type, schema["anyOf"]))
    elif "items" in schema:
        type_name = f"array[{format_type(schema['items'])}]"
    elif isinstance(schema.get("additionalProperties"), dict):
        type_name = f"map[{format_type(schema['additionalProperties'])}]"
    else:
        type_name = schema.get("type", "any")
    keywords = sorted(schema.keys() - DOCUMENTATION_KEYWORDS - STRUCTURE_KEYWORDS)
    return " ".join([type_name, *(f"{keyword}={json.dumps(schema[keyword])}" for keyword in keywords)])


def format_fields(schema, prefix=""):
    """One line for each field of `schema`, at any depth. `?` marks an optional field."""
    for variant in schema.get("anyOf", ()):
        yield from format_fields(variant, prefix)
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            yield from format_fields(schema[keyword], prefix)
    for name, field in sorted(schema.get("properties", {}).items()):
        yield f"{prefix}{name}{'' if name in schema.get('required', ()) else '?'}: {format_type(field)}"
        yield from format_fields(field, f"{prefix}{name}.")


def format_content(message):
    for media_type, content in sorted(message.get("content", {}).items()):
        schema = content.get("schema", {})
        yield f"{media_type} {format_type(schema)}"
        yield from format_fields(schema, "  ")


def format_operation(operation, first_locations, endpoint):
    """`first_locations` maps each response body to the first endpoint that returns it, so it is listed once."""
    yield f"tags {' '.join(operation['tags'])}"
    for parameter in sorted(operation["parameters"], key=lambda parameter: (parameter["in"], parameter["name"])):
        suffix = "" if parameter["required"] else "?"
        yield f"{parameter['in']} {parameter['name']}{suffix}: {format_type(parameter['schema'])}"
    if request_body := list(format_content(operation.get("requestBody", {}))):
        yield f"request {request_body[0]}"
        yield from request_body[1:]
    statuses_by_body = defaultdict(list)
    for status, response in sorted(operation["responses"].items()):
        statuses_by_body[tuple(format_content(response))].append(status)
    for body, statuses in statuses_by_body.items():
        heading = f"response {' '.join(statuses)}"
        if list(body) == ERROR_RESPONSE:
            yield f"{heading} error"
        elif len(body) > 1 and first_locations.setdefault(body, endpoint) != endpoint:
            yield f"{heading} same as {first_locations[body]}"
        else:
            yield " ".join([heading, *body[:1]])
            yield from body[1:]


def list_routes(patterns, prefix="/"):
    for pattern in patterns:
        route = f"{prefix}{pattern.pattern}"
        if not isinstance(pattern, URLResolver):
            yield route
        elif pattern.namespace in ("api", "admin"):
            yield f"{route}..."
        else:
            yield from list_routes(pattern.url_patterns, route)


def test_openapi_schema_matches_snapshot(client, site):
    document = client.get("/api/v1/openapi.json").json()
    paths = resolve_references(document["paths"], document["components"]["schemas"])
    lines, first_locations = [], {}
    for path, operations in sorted(paths.items()):
        for method, operation in sorted(operations.items()):
            endpoint = f"{method.upper()} {path}"
            lines += [endpoint, *(f"  {line}" for line in format_operation(operation, first_locations, endpoint))]

    assert_matches_snapshot("openapi", lines)


def test_page_url_patterns_match_snapshot():
    assert_matches_snapshot("urls", sorted(list_routes(get_resolver().url_patterns)))
