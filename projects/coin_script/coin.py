"""A coin that the player collects."""


class Coin:
    worth = 1

    def on_collision_enter(self, api, other):
        if "player" in other.tags:
            api.state["score"] += self.worth
            api.destroy()
