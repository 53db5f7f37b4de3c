from planmend.planning.reading import parse_domain, parse_task
from tests.evaluation.serving.clients import connected, scored


def test_the_arm_is_served_by_vectors_and_scored_by_skills():
    with connected("FetchReach", max_steps=1) as ask:
        assert ask("info")["vector"] == ["x", "y", "z", "fingers"]
        assert ask(action=[1, 0, 0, 0])["ending"] == "time"
        parse_task(ask("problem")["problem"], parse_domain(ask("prior")["domain"]))

    def script(ask):
        assert ask(ask("info")["actions"][0])["ending"] == "goal"

    assert scored(script, "FetchReach", before=1, after=0).episodes[0].solved
