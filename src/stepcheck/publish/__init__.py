"""Proof reports and lecture notes as Markdown, LaTeX, PDF or one HTML page."""

from stepcheck.publish.documents import check_options, render_notes, render_report
from stepcheck.publish.errors import PublishError
from stepcheck.publish.report import as_results, summary

__all__ = ["PublishError", "as_results", "check_options", "render_notes", "render_report", "summary"]
