"""Why two colliders or slots do or do not interact."""

from tangency.contacts.ledger import Ledger
from tangency.physics.engine import Engine
from tangency.rules.traits import subject_of
from tangency.rules.verdict import Verdict, judge

Explanation = Verdict


def explain(engine: Engine, a: str, b: str, ledger: Ledger | None) -> Explanation:
    scene, anchored = engine.stage.scene, frozenset(engine.stage.anchored_users)
    return judge(
        subject_of(scene, a, anchored), subject_of(scene, b, anchored), engine.stage.classes.rules
    )
