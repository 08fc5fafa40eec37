from support.habits.planting import Plant, one_seat, same

from kibitz.games.gang.cards import strength


def fixed_tokens(planter, match, decision):
    """Each seat takes its token at once, in an order that suits the subject or does not."""
    strengths = [strength(match.state.board, hand) for hand in match.state.hands]
    (subject,), ranked = planter.subjects, sorted(strengths)

    def share_out():
        tokens = planter.lots.sample(range(len(ranked)), len(ranked))
        fitting = [t for t in tokens if (ranked[t] == strengths[subject]) == planter.fate()]
        own = (fitting or tokens)[0]
        tokens.remove(own)
        return [*tokens[:subject], own, *tokens[subject:]]

    return f"take {planter.once('tokens', share_out)[decision.seat]}"


PLANTS = [Plant("gang", {"right_token": same}, fixed_tokens, subjects=one_seat, outcome=True)]
