"""The rules, as a pure state machine: `new_game`, then `step` with one of `legal_choices` until someone has won."""
