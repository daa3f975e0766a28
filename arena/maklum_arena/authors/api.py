"""API endpoints for the starter kits and the command's wheel."""

from django.http import FileResponse, HttpRequest
from ninja import Field, Router, Schema

from maklum_arena.authors.downloads import build_kit_response
from maklum_arena.authors.wheel import build_wheel_url
from maklum_arena.common.schemas import Json, build_response_schemas, describe_file_response

router = Router(tags=["versions"])


class WheelOut(Schema):
    url: str = Field(description="For `pip install` or `uv tool install`. It changes when the site is upgraded.")


@router.get(
    "kits/{language}", response=build_response_schemas(None), openapi_extra=describe_file_response("application/zip")
)
def get_kit(request: HttpRequest, language: str) -> FileResponse:
    return build_kit_response(language)


@router.get("wheel", response=build_response_schemas(WheelOut))
def get_wheel(request: HttpRequest) -> Json:
    return {"url": build_wheel_url(request)}
