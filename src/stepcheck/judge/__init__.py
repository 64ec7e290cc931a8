"""Decides steps, by searching for the facts that they use and asking `sample` and `prove`."""

from stepcheck.expr.settle import settle
from stepcheck.judge.closed import judge_claim
from stepcheck.judge.document import check_document

__all__ = ["check_document", "judge_claim", "settle"]
