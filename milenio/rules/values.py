"""The numbers in the rules. M: the manual says so. R: our ruling. The Z80 game is compiled from these too."""

MIN_PLAYERS = 2  # Rule 1, M
MAX_PLAYERS = 6  # Rule 1, M
NAME_LENGTH = 6  # Rule 1, M
NAME_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZÑÁÉÍÓÚÜ"  # Rule 2, R
PROFESSIONS = 9  # Rule 2, R
FIRST_YEAR = 1987  # Rule 3, M
LAST_YEAR = 1999  # Rule 25, M
MONTHS = 12  # Rule 5, M
LONGEST_MOVE = 6  # Rule 9, M
BALLS = 10  # Rules 10 and 18, M
FEWEST_WHITE = 1  # Rule 10, R
MOST_WHITE = 9  # Rule 10, R
WHITE_POINTS = 2  # Rule 11, M
MAX_STAR = 10  # Rule 12, M
TOLL_POINTS = 2  # Rule 15, M
STAR_TO_LEAVE = 1  # Rule 17, M
DOVE_POINTS = 1  # Rule 20, M
HATS = 6  # Rule 22, R
TUNNEL_STARS = 2  # Rule 23, M
