"""Requests and files that the roster tests share."""

import io
from pathlib import Path

import openpyxl
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from maklum_arena.rosters.services.claims import get_claim_path
from tests.arena.course_factories import get_instructor
from tests.arena.factories import create_client
from tests.samples import PASSWORD

CLASS_LISTS = Path(__file__).with_name("class_lists")


class RosterClient:
    """The API of one course, as its instructor unless `user` is given."""

    def __init__(self, course, user=None):
        self.course = course
        self.client = create_client(user or get_instructor(course))
        self.api_path = f"/api/v1/courses/{course.slug}"
        self.page_path = f"/courses/{course.slug}/members"

    def import_file(self, content, **form):
        return self.client.post(f"{self.api_path}/roster", {"file": build_upload(content), **form})

    def import_valid_file(self, content, **form):
        response = self.import_file(content, **form)
        assert response.status_code == 200, response.json()
        return response.json()

    def send_json(self, method, path, **body):
        return getattr(self.client, method)(f"{self.api_path}/{path}", body, "application/json")

    def list_students(self, *fields, **query):
        items = self.client.get(f"{self.api_path}/members", query).json()["items"]
        fields = fields or ("student_id", "name", "email", "section")
        return [tuple(item[field] for field in fields) for item in items if item["role"] == "student"]


def build_upload(content):
    return SimpleUploadedFile("list", content.encode() if isinstance(content, str) else content)


def build_workbook(**rows_by_sheet):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return save_workbook(workbook)


def save_workbook(workbook):
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def claim_with_new_account(member, username, nickname=None, client=None):
    form = {"name": username, "password": PASSWORD, "nickname": nickname or f"nick {username}"}
    return (client or Client()).post(get_claim_path(member), form)
