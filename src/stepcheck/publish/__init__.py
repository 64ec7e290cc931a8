"""Proof reports and lecture notes as Markdown, LaTeX, PDF or one HTML page."""

from stepcheck.publish.documents import render_notes, render_report
from stepcheck.publish.errors import PublishError

__all__ = ["PublishError", "render_notes", "render_report"]
