"""Weighing whether something is the target. Above 0 it more likely is than not."""

LIKE, LIKENESS_UNIT = 0.7, 0.1
LIKELY, SCORE_UNIT = 0.6, 0.4
RIVAL_UNIT = 0.07
NEARBY, ELSEWHERE = 1.0, -0.15


def evidence(*, likeness: float, rival: float, score: float, nearby: bool) -> float:
    """The identity network and GOTURN make different mistakes, so both have a say.

    `likeness` is to the target's gallery, `rival` to the closest stranger's; `score` is GOTURN's.
    """
    # Away from where the target was, looks count only as far as they single it out.
    usual = LIKE if nearby else max(LIKE, min(rival, likeness))
    looks = min(likeness - usual, 0.2) / LIKENESS_UNIT - max(rival - likeness, 0) / RIVAL_UNIT
    return looks + (score - LIKELY) / SCORE_UNIT + (NEARBY if nearby else ELSEWHERE)
