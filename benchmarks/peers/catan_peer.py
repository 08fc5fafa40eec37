"""Follows our games in Catanatron, and chooses moves there. catan_mirror.py starts it.

It runs in Catanatron's environment, and answers each line of JSON with another.
"""

import json
import random
import sys
import time
from collections import Counter

from catanatron import Color, Game, RandomPlayer
from catanatron.models.actions import generate_playable_actions
from catanatron.models.enums import RESOURCES, ActionRecord, ActionType, NodeRef
from catanatron.models.map import BASE_MAP_TEMPLATE, CatanMap
from catanatron.players.value import ValueFunctionPlayer

POINTS = ("NORTH", "NORTHEAST", "SOUTHEAST", "SOUTH", "SOUTHWEST", "NORTHWEST")
CLOCKWISE = [NodeRef[point] for point in POINTS]
THEIRS = dict(zip(("wood", "brick", "wool", "grain", "ore"), RESOURCES, strict=True))
OURS = {theirs: ours for ours, theirs in THEIRS.items()}


class Peer:
    """Moves go back and forth as lists, such as ["BUILD_ROAD", 4, 8], in our names for places."""

    def begin(self, seats, hexes, ports, deck):
        tiles = CatanMap.from_template(BASE_MAP_TEMPLATE).tiles
        self.node, self.place = {}, {}
        for letter, (x, y), rim, land, number in hexes:
            self.place[letter] = ((x - y // 3) // 2, -(x + y // 3) // 2, y // 3)
            tile = tiles[self.place[letter]]
            tile.resource, tile.number = THEIRS.get(land), number or None
            for corner, ref in zip(rim, CLOCKWISE, strict=True):
                assert self.node.setdefault(corner, tile.nodes[ref]) == tile.nodes[ref]
        self.corner = {node: corner for corner, node in self.node.items()}
        self.letter = {place: letter for letter, place in self.place.items()}
        island = CatanMap.from_tiles(tiles)
        island.port_nodes = {takes: set() for takes in (None, *RESOURCES)}
        for edge, takes in ports:
            island.port_nodes[THEIRS.get(takes)] |= {self.node[corner] for corner in edge}
        players = [RandomPlayer(color) for color in list(Color)[:seats]]
        self.game = Game(players, seed=1, catan_map=island)
        self.colors = self.game.state.colors
        self.game.state.development_listdeck = [_card(card) for card in reversed(deck)]

    def _ours(self, action):
        kind, value = action.action_type.name, action.value
        match kind:
            case "BUILD_ROAD":
                return [kind, *sorted(self.corner[node] for node in value)]
            case "BUILD_SETTLEMENT" | "BUILD_CITY":
                return [kind, self.corner[value]]
            case "MOVE_ROBBER":
                victim = self.colors.index(value[1]) if value[1] else None
                return [kind, self.letter[value[0]], victim]
            case "DISCARD_RESOURCE" | "PLAY_MONOPOLY":
                return [kind, OURS[value]]
            case "PLAY_YEAR_OF_PLENTY" | "MARITIME_TRADE":
                return [kind, *(OURS[card] for card in value if card)]
        return [kind]

    def play(self, moves):
        """Each move with what chance gave it. Returns the first that is not legal here."""
        for move, result in moves:
            legal = [action for action in self.game.playable_actions if self._ours(action) == move]
            if not legal:
                return move
            if isinstance(result, str):
                result = THEIRS.get(result) or _card(result)
            self.game.execute(legal[0], action_record=ActionRecord(legal[0], result))
        return None

    def position(self):
        state, seats = self.game.state, range(len(self.colors))
        field = state.player_state
        return {
            "moves": [self._ours(action) for action in self.game.playable_actions],
            "hands": [[field[f"P{seat}_{kind}_IN_HAND"] for kind in RESOURCES] for seat in seats],
            "bank": state.resource_freqdeck,
            "lengths": [state.board.road_lengths[color] for color in self.colors],
            "road": [seat for seat in seats if field[f"P{seat}_HAS_ROAD"]],
            "army": [seat for seat in seats if field[f"P{seat}_HAS_ARMY"]],
            "points": [field[f"P{seat}_ACTUAL_VICTORY_POINTS"] for seat in seats],
        }

    def mend(self, hands, bank, lengths, road, **_):
        """Takes our word on the things in which it is known to depart from the rules."""
        state, board = self.game.state, self.game.state.board
        field, state.resource_freqdeck = state.player_state, bank
        for seat, color in enumerate(self.colors):
            for kind, count in zip(RESOURCES, hands[seat], strict=True):
                field[f"P{seat}_{kind}_IN_HAND"] = count
            change = 2 * ((seat in road) - field[f"P{seat}_HAS_ROAD"])
            field[f"P{seat}_VICTORY_POINTS"] += change
            field[f"P{seat}_ACTUAL_VICTORY_POINTS"] += change
            field[f"P{seat}_HAS_ROAD"] = seat in road
            field[f"P{seat}_LONGEST_ROAD_LENGTH"] = board.road_lengths[color] = lengths[seat]
            own = {node for edge, owner in board.roads.items() if owner == color for node in edge}
            own = {node for node in own if not board.is_enemy_node(node, color)}
            parts = {frozenset(board.dfs_walk(node, color) & own) for node in own}
            board.connected_components[color] = [set(part) for part in sorted(parts, key=min)]
        board.road_color = self.colors[road[0]] if road else None
        board.road_length = max(lengths) if max(lengths) >= 5 else 0
        board.buildable_edges_cache = {}
        self.game.playable_actions = generate_playable_actions(state)

    def choose(self, seat):
        """ValueFunction's choices, up to the end of what is one answer in Kibitz."""
        game, color, chosen = self.game.copy(), self.colors[seat], []
        player = ValueFunctionPlayer(color)
        while game.state.current_color() != color:  # It discards in seat order; we, all at once.
            game.execute(game.playable_actions[0])
        while True:
            action = player.decide(
                game, sorted(game.playable_actions, key=lambda a: str(self._ours(a)))
            )
            chosen.append(self._ours(action))
            game.execute(action)
            state, kind = game.state, action.action_type
            if not (
                kind == ActionType.PLAY_KNIGHT_CARD
                or state.is_road_building
                or (state.is_initial_build_phase and kind == ActionType.BUILD_SETTLEMENT)
                or (kind == ActionType.DISCARD_RESOURCE and state.discard_counts[seat])
            ):
                return chosen

    def speed(self, first, games):
        """Random play, as a count of steps and turns and the processor time that they took."""
        totals, start = Counter(), time.process_time()
        for seed in range(first, first + games):
            game = Game([RandomPlayer(color) for color in Color], seed=seed)
            while game.winning_color() is None and game.state.num_turns < 1000:
                game.execute(random.choice(game.playable_actions))
            totals.update(steps=len(game.state.action_records), turns=game.state.num_turns)
        return {**totals, "seconds": time.process_time() - start}


def _card(name):
    return name.upper().replace(" ", "_")


if __name__ == "__main__":
    peer = Peer()
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(getattr(peer, request.pop("do"))(**request)), flush=True)
